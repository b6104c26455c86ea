// Reads a digest's items when it is to go, and takes out those that are no longer wanted.

import { chunks, together } from '../../base/async.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { namesOf, typeNamed } from '../../core/catalog/compiled.ts';
import type { Decision, DigestItem, Notification } from '../../core/notification/model.ts';
import { isInDigest, mayHaveGone } from '../../core/notification/status.ts';
import { withDecision } from '../../core/notification/transitions.ts';
import { whyLeftOut } from '../../core/policy/decide.ts';
import type { Version } from './deliveries.ts';
import type { Key } from './keys.ts';
import { keys, ownerOf } from './keys.ts';
import type { Notifications } from './notifications.ts';
import { readStopFacts } from './stop-facts.ts';
import type { Companion, Row } from './table.ts';
import { type Table, toTtl } from './table.ts';

type ItemRow = Row & { item: string };
/** How many of a digest's items have been taken out. The digests of a user's devices share it. */
type LeftOutRow = Key & { count: number; ttl?: number };

const ITEMS_SHOWN = 50;
/** `deliver` takes out what it has found among this many, and then reads again. */
const MOST_JUDGED_AT_ONCE = 500;
const TAKEN_OUT_AT_ONCE = 25;

interface Unwanted {
  key: Key;
  notificationId: string;
  decision: Decision;
}

export interface JudgedItems {
  /** Newest first. */
  standing: DigestItem[];
  /** Those that are still to be taken out. */
  unwanted: Unwanted[];
  /** How many are left out, those included. */
  leftOut: number;
  /** Nothing outside the ledger looks at this. */
  leftOutRow?: LeftOutRow & Row;
}

/** A sibling, made for a further device, shares its parent's items. */
const idOf = (digest: Notification): string => digest.parent ?? digest.id;

export class DigestItems {
  readonly #table: Table;
  readonly #notifications: Notifications;

  constructor(table: Table, notifications: Notifications) {
    this.#table = table;
    this.#notifications = notifications;
  }

  /**
   * Judges the items newest first, until 50 stand. The older ones count as they are. Read the
   * digest's row before this, so that the items include all that it counts.
   */
  async judge(digest: Notification, catalog: CompiledCatalog): Promise<JudgedItems> {
    const countKey = keys.leftOut(idOf(digest));
    const standing: DigestItem[] = [];
    const unwanted: Unwanted[] = [];
    let leftOutRow: (LeftOutRow & Row) | undefined;

    const all = { ...countKey, sk: '' };
    for await (const page of this.#table.pages(all, ITEMS_SHOWN + 1, { newestFirst: true })) {
      leftOutRow ??= page.find((row): row is LeftOutRow & Row => row.sk === countKey.sk);
      const rows = page.filter((row): row is ItemRow => row.sk !== countKey.sk);
      const judged = await together(rows.map((row) => this.#judgeOne(row, digest, catalog)));
      for (const one of judged) {
        if (standing.length === ITEMS_SHOWN) break;
        if ('decision' in one) unwanted.push(one);
        else standing.push(one);
      }
      if (standing.length === ITEMS_SHOWN || unwanted.length >= MOST_JUDGED_AT_ONCE) break;
    }
    return { standing, unwanted, leftOut: (leftOutRow?.count ?? 0) + unwanted.length, leftOutRow };
  }

  async #judgeOne(
    row: ItemRow,
    digest: Notification,
    catalog: CompiledCatalog,
  ): Promise<DigestItem | Unwanted> {
    const item: DigestItem = JSON.parse(row.item);
    const { stoppable, eventId, at } = item;
    if (!stoppable) return item;
    const facts = await readStopFacts(this.#table, {
      stoppable,
      typeNames: namesOf(typeNamed(catalog, item.type) ?? { name: item.type }),
      owner: ownerOf(digest),
      tenant: digest.tenant,
    });
    const decision = whyLeftOut({ ...facts, notification: { eventId, happenedAt: at } });
    if (!decision) return item;
    return { key: { pk: row.pk, sk: row.sk }, notificationId: stoppable.id, decision };
  }

  /**
   * Gives each unwanted item's evidence its reason, and then deletes the item. If another worker
   * has come first, it stops there, and the caller's next reading shows what is left.
   */
  async takeOut({ row: digest }: Version, { unwanted, leftOutRow }: JudgedItems): Promise<void> {
    // Another worker may have found that these items stand. Rewriting the row fails its claim.
    const { written } = await this.#notifications.swap(digest, digest);
    if (!written) return;
    // If the digest may have gone already, with these in it, their evidence must not deny that.
    const mayHaveCarriedThem = mayHaveGone(digest) || Boolean(digest.parent ?? digest.siblings);
    let before = leftOutRow;
    for (const batch of chunks(unwanted, TAKEN_OUT_AT_ONCE)) {
      if (!mayHaveCarriedThem) await together(batch.map((one) => this.#recordWhy(one)));
      const next: LeftOutRow = {
        ...keys.leftOut(idOf(digest)),
        count: (before?.count ?? 0) + batch.length,
        ttl: toTtl(digest.retainUntil),
      };
      const deletions = batch.map(({ key }): Companion => ({ row: key, deletes: true }));
      const write = await this.#table.swap(before, next, deletions);
      if (!write.written) return;
      before = write.row;
    }
  }

  async #recordWhy({ notificationId, decision }: Unwanted): Promise<void> {
    const stored = await this.#notifications.get(notificationId);
    if (!stored) return;
    await this.#notifications.record(stored, (latest) =>
      isInDigest(latest) ? withDecision(latest, decision, Date.now()) : latest,
    );
  }
}
