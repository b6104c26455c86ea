/** `unknown` is a check that could not be made, and `skipped` one that does not apply. */
export const LEVELS = ['fail', 'unknown', 'warn', 'ok', 'skipped'] as const;
export type Level = (typeof LEVELS)[number];

export interface Verdict {
  level: Level;
  detail: string;
  cure: string | null;
}

export type Finding = { check: string; subject: string | null } & Verdict;

export const ok = (detail: string): Verdict => ({ level: 'ok', detail, cure: null });
export const skipped = (detail: string): Verdict => ({ level: 'skipped', detail, cure: null });
export const warn = (detail: string, cure: string): Verdict => ({ level: 'warn', detail, cure });
export const fail = (detail: string, cure: string): Verdict => ({ level: 'fail', detail, cure });
export const unknown = (cause: string, cure: string): Verdict => ({
  level: 'unknown',
  detail: `Could not check: ${cause}`,
  cure,
});

export const finding = (
  check: string,
  verdict: Verdict,
  subject: string | null = null,
): Finding => ({
  check,
  subject,
  ...verdict,
});

/** For a call to AWS that needs the IAM `action`. */
export const refused = (error: Error, action: string): Verdict =>
  unknown(
    `${error.name}: ${error.message}`,
    /AccessDenied/.test(error.name)
      ? `Allow ${action} to your credentials.`
      : 'Check your credentials and region, and run this again.',
  );
