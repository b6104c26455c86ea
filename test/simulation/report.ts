export interface Report {
  notifications: number;
  duplicates: number;
  lost: number;
  violations: number;
  /** Nothing was lost, and no invariant was violated. */
  passed: boolean;
  findings: string[];
  [figure: string]: unknown;
}

export const countBy = (words: string[]): Record<string, number> =>
  Object.fromEntries(
    [...Map.groupBy(words, String)].map(([word, all]) => [word, all.length]).sort(),
  );

/** The part that every report has. A violation begins with its invariant's number and a colon. */
export const verdictOf = (
  notifications: number,
  { duplicates, lost, violations }: Record<'duplicates' | 'lost' | 'violations', string[]>,
  isAllowedLoss = (_: string): boolean => false,
): Report => ({
  notifications,
  duplicates: duplicates.length,
  lost: lost.length,
  violations: violations.length,
  passed: violations.length === 0 && lost.every(isAllowedLoss),
  violations_by_invariant: countBy(violations.map((violation) => violation.split(':')[0] ?? '')),
  findings: [
    ...violations.slice(0, 10),
    ...lost.slice(0, 5).map((one) => `lost: ${one}`),
    ...duplicates.slice(0, 5).map((one) => `duplicate: ${one}`),
  ],
});

/** Counts findings by their first word. */
export const kindsOf = (findings: string[]): Record<string, number> =>
  countBy(findings.map((finding) => finding.split(' ')[0] ?? ''));
