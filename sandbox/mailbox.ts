import { ATTEMPT_TAG } from '../channels/receipt.ts';
import type { Sent } from '../client/testing/sent.ts';
import { readProbeTag } from '../core/sending/tags.ts';
import type { Cloud } from './cloud.ts';

/** `number` counts from 1, in the order of sending. */
export type Numbered = Sent & { number: number };

export interface MailboxQuery {
  limit: number;
  /** The number to go back from. */
  cursor?: number;
  channel?: string;
  /** A part of the recipient or the subject, in any case. */
  q?: string;
}

/** A probe reaches nobody, so it is not shown as sent. */
export const isProbe = ({ tags }: Sent): boolean =>
  readProbeTag(tags[ATTEMPT_TAG] ?? '') !== undefined;

/** Gives what a map that only grows has gained since the last call. */
function follow<T>(map: Map<string, T>): () => T[] {
  // An iterator sees later additions as long as it has never run off the end.
  const values = map.values();
  let taken = 0;
  return () => {
    const fresh = Array.from({ length: map.size - taken }, () => values.next().value as T);
    taken = map.size;
    return fresh;
  };
}

/** Pages of what the providers accepted, newest first, with no need to sort it all for each. */
export class Mailbox {
  readonly #messages: Numbered[] = [];
  readonly #fresh: () => Sent[];

  constructor({ ses, providers }: Cloud) {
    const [bySes, byOthers] = [follow(ses.sent), follow(providers.sent)];
    this.#fresh = (): Sent[] =>
      [...bySes().map((mail) => ({ ...mail, provider: 'ses' })), ...byOthers()].filter(
        (one) => !isProbe(one),
      );
  }

  page({ limit, cursor = Infinity, channel, q = '' }: MailboxQuery): {
    items: Numbered[];
    next_cursor: string | null;
    total: number;
  } {
    const messages = this.#messages;
    for (const sent of this.#fresh().sort((a, b) => Date.parse(a.at) - Date.parse(b.at)))
      messages.push({ ...sent, number: messages.length + 1 });

    const wanted = q.trim().toLowerCase();
    const found: Numbered[] = [];
    for (
      let number = Math.min(cursor, messages.length);
      number > 0 && found.length <= limit;
      number--
    ) {
      const one = messages[number - 1] as Numbered;
      if (channel && one.channel !== channel) continue;
      if (one.to.toLowerCase().includes(wanted) || one.subject?.toLowerCase().includes(wanted))
        found.push(one);
    }
    return {
      items: found.slice(0, limit),
      next_cursor: found[limit]?.number.toString() ?? null,
      total: messages.length,
    };
  }
}
