import type { Verdict } from './batches.ts';

const PROBLEMS_KEPT = 100;

/** How far an import has come. Every row up to `line` is counted here, and none after it. */
export interface Tally {
  line: number;
  counts: Record<'rows' | Verdict['outcome'], number>;
  /** The first few. */
  problems: { line: number; problem: string }[];
}

export const emptyTally = (): Tally => ({
  line: 0,
  counts: { rows: 0, imported: 0, unchanged: 0, superseded: 0, bad: 0 },
  problems: [],
});

export function count(tally: Tally, verdict: Verdict): void {
  tally.line = verdict.line;
  tally.counts.rows++;
  tally.counts[verdict.outcome]++;
  if (verdict.outcome === 'bad' && tally.problems.length < PROBLEMS_KEPT)
    tally.problems.push({ line: verdict.line, problem: verdict.problem });
}
