const POLL_EVERY = 1000;

/** Repeats `check` while the screen is open and in view. A check that fails is left to the next. */
export function poll(signal: AbortSignal, check: () => Promise<void>): void {
  const again = async (): Promise<void> => {
    if (signal.aborted) return;
    if (!document.hidden) await check().catch(() => {});
    poll(signal, check);
  };
  setTimeout(() => void again(), POLL_EVERY);
}
