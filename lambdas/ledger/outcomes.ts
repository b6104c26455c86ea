import { MINUTE } from '../../base/time.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import { indexKeys, type Key, keys, prefixes } from './keys.ts';
import type { Companion, Row, Table } from './table.ts';

type OwedRow = Key & { outcome: Outcome; dueKey: string; wakeAt: number };

/** By then relay has published it, unless its stream record was lost. */
const LEFT_TO_SWEEP_AFTER = 2 * MINUTE;

/**
 * The row that says that an outcome has yet to be published. It goes into the transaction of the
 * write that causes the outcome, so that a crash cannot come between the two.
 */
export function owing(outcome: Outcome | undefined): Companion[] {
  if (!outcome) return [];
  const dueKey = indexKeys.sharded(prefixes.outcome(), outcome.id);
  const row: OwedRow = {
    ...keys.outcome(outcome.id),
    outcome,
    dueKey,
    wakeAt: Date.now() + LEFT_TO_SWEEP_AFTER,
  };
  return [{ row }];
}

/** The outcomes that have not yet been published. */
export class Outcomes {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  /** Those of `ids` that are still owed. */
  async owed(ids: string[]): Promise<Outcome[]> {
    const rows = await this.#table.getAll<OwedRow & Row>(ids.map(keys.outcome));
    return rows.map(({ outcome }) => outcome);
  }

  markPublished(id: string): Promise<void> {
    return this.#table.delete(keys.outcome(id));
  }
}
