import { addressHash } from '../../base/address.ts';
import type { ImportOutcome } from '../../core/api/imports.ts';
import type { SoftBounce } from '../../core/people/suppression.ts';
import {
  deliveredTo,
  forgotten,
  type Grounds,
  lifted,
  type Suppression,
  softlyBounced,
  suppressed,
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

  suppress(grounds: Grounds): Promise<Suppression | undefined> {
    return this.#change(addressHash(grounds.address), (old) =>
      suppressed(old, grounds, Date.now()),
    );
  }

  async lift(address: string): Promise<void> {
    await this.#change(addressHash(address), (old) => lifted(old, Date.now()));
  }

  async noteSoftBounce(bounce: SoftBounce): Promise<void> {
    await this.#change(addressHash(bounce.address), (old) =>
      softlyBounced(old, bounce, Date.now()),
    );
  }

  /** `mail` stands for the mail that was delivered. */
  async noteDelivery(address: string, mail: string, at: number): Promise<void> {
    await this.#change(addressHash(address), (old) => deliveredTo(old, mail, at));
  }

  async import(grounds: Grounds & { at?: number }, dryRun: boolean): Promise<ImportOutcome> {
    let outcome: ImportOutcome = 'unchanged';
    await this.#change(addressHash(grounds.address), (old) => {
      const result = withImported(old, grounds, Date.now());
      outcome = result.outcome;
      return dryRun ? undefined : result.next;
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
