// Tells whether two rows name the same person.

import { hash } from '../../../base/hash.ts';
import { parsePhone } from '../../../base/phone.ts';
import type { User } from '../../../core/people/user.ts';
import type { Mailing } from './mailing.ts';

export const ID_PREFIX = 'send-';

/**
 * A person's three names: user_id, email and phone, the surest first. Each is hashed into an
 * event_id. Reruns depend on these never changing.
 */
export type Identity = (string | undefined)[];

export function identify(
  { campaign, type, catalog }: Mailing,
  { user_id, email, phone }: User,
): Identity {
  const phoneNumber = phone && (parsePhone(phone, catalog.country) ?? phone);
  const names = [user_id, email?.toLowerCase(), phoneNumber];
  return names.map((name, rank) => name && ID_PREFIX + hash(campaign, type.name, rank, name));
}

/** Every list of a campaign has this one id, so someone who is on two of them gets it once. */
export const eventIdForLists = ({ campaign, type }: Mailing): string =>
  ID_PREFIX + hash(campaign, type.name, 'lists');

export const eventIdFor = (identity: Identity): string => identity.find(Boolean) ?? '';

/** Which of the names surer than `rank` the person has, as bits: 1 for user_id, 2 for email. */
function surerNames(identity: Identity, rank: number): number {
  let bits = 0;
  for (let surer = 0; surer < rank; surer++) {
    if (identity[surer]) bits |= 1 << surer;
  }
  return bits;
}

/** All that `surerNames` can give. */
const COMBINATIONS = [0, 1, 2, 3];

/**
 * Two rows are one person if they agree on the surest name that both have. So colleagues may share
 * a phone.
 */
export class People {
  /** For each name, the combinations of surer names that it has come with: a bit for each. */
  readonly #seen = new Map<string, number>();

  add(identity: Identity): void {
    for (const [rank, name] of identity.entries()) {
      if (!name) continue;
      const seenWith = this.#seen.get(name) ?? 0;
      this.#seen.set(name, seenWith | (1 << surerNames(identity, rank)));
    }
  }

  has(identity: Identity): boolean {
    return identity.some((name = '', rank) => {
      const seenWith = this.#seen.get(name) ?? 0;
      const ours = surerNames(identity, rank);
      return COMBINATIONS.some((theirs) => {
        const isSeen = (seenWith & (1 << theirs)) !== 0;
        const bothHaveSurerName = (theirs & ours) !== 0;
        return isSeen && !bothHaveSurerName;
      });
    });
  }
}
