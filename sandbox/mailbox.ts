import { ATTEMPT_TAG } from '../channels/receipt.ts';
import type { Sent } from '../client/testing/sent.ts';
import { readProbeTag } from '../core/sending/tags.ts';
import type { Cloud } from './cloud.ts';

/** `number` counts from 1, in the order of sending. */
export type NumberedSent = Sent & { number: number };

export interface MailboxQuery {
  limit: number;
  /** The number to go back from. */
  cursor?: number;
  channel?: string;
  /** A part of the recipient or the subject, in any case. */
  q?: string;
}

interface MailboxPage {
  items: NumberedSent[];
  next_cursor: string | null;
  total: number;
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

/** `text` is in lower case. */
const mentions = ({ to, subject }: Sent, text: string): boolean =>
  to.toLowerCase().includes(text) || Boolean(subject?.toLowerCase().includes(text));

/** Pages of what the providers accepted, newest first, with no need to sort it all for each. */
export class Mailbox {
  readonly #messages: NumberedSent[] = [];
  readonly #newBySes: () => Omit<Sent, 'provider'>[];
  readonly #newByOthers: () => Sent[];

  constructor({ ses, providers }: Cloud) {
    this.#newBySes = follow(ses.sent);
    this.#newByOthers = follow(providers.sent);
  }

  page({ limit, cursor = Infinity, channel, q = '' }: MailboxQuery): MailboxPage {
    this.#catchUp();
    const messages = this.#messages;
    const wanted = q.trim().toLowerCase();
    // One more than the limit is sought, since its number is the next cursor.
    const found: NumberedSent[] = [];
    const newest = Math.min(cursor, messages.length);
    for (let number = newest; number > 0 && found.length <= limit; number--) {
      const one = messages[number - 1] as NumberedSent;
      if (channel && one.channel !== channel) continue;
      if (mentions(one, wanted)) found.push(one);
    }
    return {
      items: found.slice(0, limit),
      next_cursor: found[limit]?.number.toString() ?? null,
      total: messages.length,
    };
  }

  /** Numbers what has been accepted since the last page. */
  #catchUp(): void {
    const bySes = this.#newBySes().map((mail) => ({ ...mail, provider: 'ses' }));
    const fresh = [...bySes, ...this.#newByOthers()].filter((one) => !isProbe(one));
    fresh.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    for (const sent of fresh) this.#messages.push({ ...sent, number: this.#messages.length + 1 });
  }
}
