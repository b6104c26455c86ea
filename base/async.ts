export const sleep = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Like `Promise.all`, but nothing is still running when it throws. Lambda would freeze such work,
 * and resume it in a later invocation.
 */
export async function together<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

export function chunks<T>(items: T[], size: number): T[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/**
 * Gives a function whose calls are put together: all that are made in the same tick, as for the
 * messages of one batch, share one call of `run`. `run` must answer in the order of its asks.
 */
export function batchCalls<Ask, Answer>(
  run: (asks: Ask[]) => Promise<Answer[]>,
): (ask: Ask) => Promise<Answer | undefined> {
  const waiting: Ask[] = [];
  let answers: Promise<Answer[]>;
  return async (ask) => {
    const index = waiting.length;
    waiting.push(ask);
    // The first ask schedules the call, which takes all that are waiting by then.
    if (index === 0) answers = nextTick().then(() => run(waiting.splice(0)));
    return (await answers)[index];
  };
}

/** Gives a function that runs work for one key a piece at a time, in the order given. */
export function oneAtATime(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const latest = new Map<string, Promise<unknown>>();
  return async (key, work) => {
    const result = Promise.allSettled([latest.get(key)]).then(work);
    latest.set(key, result);
    try {
      return await result;
    } finally {
      if (latest.get(key) === result) latest.delete(key);
    }
  };
}

const nextTick = (): Promise<void> => new Promise((resolve) => process.nextTick(resolve));
