import { addressHash } from '../../base/address.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import {
  forgotten,
  type Grounds,
  type Suppression,
  widestCause,
  withImported,
} from '../../core/people/suppression.ts';
import { everyShard, indexKeys, type Key, keys, prefixes } from './keys.ts';
import { type Listing, listNewest, type Paging } from './listing.ts';
import type { Row, Table } from './table.ts';

type SuppressionRow = Suppression & Key & { seq: string; statusKey?: string };

export class Suppressions {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  get(address: string): Promise<(SuppressionRow & Row) | undefined> {
    return this.#table.get(keys.suppression(addressHash(address)));
  }

  change(
    address: string,
    change: (old: Suppression | undefined) => Suppression | undefined,
  ): Promise<Suppression | undefined> {
    return this.#change(addressHash(address), change);
  }

  async import(grounds: Grounds & { at?: number }, dryRun: boolean): Promise<ImportOutcome> {
    let outcome: ImportOutcome = 'unchanged';
    await this.change(grounds.address, (old) => {
      const verdict = withImported(old, grounds, Date.now());
      outcome = verdict.outcome;
      return dryRun ? undefined : verdict.next;
    });
    return outcome;
  }

  async forgetSpellings(hashed: string): Promise<void> {
    await this.#change(hashed, (old) => forgotten(old, Date.now()));
  }

  async #change(
    id: string,
    change: (old: Suppression | undefined) => Suppression | undefined,
  ): Promise<Suppression | undefined> {
    return this.#table.edit<SuppressionRow>(await this.#table.get(keys.suppression(id)), (old) => {
      const next = change(old);
      if (!next || next === old) return undefined;
      const statusKey = widestCause(next, Date.now())
        ? indexKeys.sharded(prefixes.suppressed(), id)
        : undefined;
      return {
        ...next,
        ...keys.suppression(id),
        seq: indexKeys.seq(next.createdAt, id),
        statusKey,
      };
    });
  }

  async list(paging: Paging): Promise<Listing<Suppression>> {
    const { items, cursor } = await listNewest<SuppressionRow & Row>(
      this.#table,
      'status',
      everyShard(prefixes.suppressed()),
      paging,
    );
    return { items: items.filter((one) => widestCause(one, Date.now())), cursor };
  }
}
