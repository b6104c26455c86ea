import { hash } from '../../../base/hash.ts';
import { parsePhone } from '../../../base/phone.ts';
import type { User } from '../../../core/people/user.ts';
import type { Mailing } from './mailing.ts';

export const ID_PREFIX = 'send-';

/** A person's user_id, email and phone, the surest first, each as an event_id. Reruns depend on these never changing. */
export type Identity = (string | undefined)[];

export function identify(
  { campaign, type, catalog }: Mailing,
  { user_id, email, phone }: User,
): Identity {
  const names = [
    user_id,
    email?.toLowerCase(),
    phone && (parsePhone(phone, catalog.country) ?? phone),
  ];
  return names.map((name, rank) => name && ID_PREFIX + hash(campaign, type.name, rank, name));
}

export const eventIdFor = (identity: Identity): string => identity.find(Boolean) ?? '';

/** A bit for each name surer than `rank` that the person has. */
const surerThan = (identity: Identity, rank: number): number =>
  identity.slice(0, rank).reduce((bits, name, index) => (name ? bits | (1 << index) : bits), 0);

/** Two rows are one person if they agree on the surest name that both have. So colleagues may share a phone. */
export class People {
  /** For each name, a bit for each value of `surerThan` that it has been seen with. */
  readonly #seen = new Map<string, number>();

  add(identity: Identity): void {
    for (const [rank, name] of identity.entries())
      if (name)
        this.#seen.set(name, (this.#seen.get(name) ?? 0) | (1 << surerThan(identity, rank)));
  }

  has(identity: Identity): boolean {
    return identity.some((name = '', rank) =>
      [0, 1, 2, 3].some(
        (theirs) =>
          (this.#seen.get(name) ?? 0) & (1 << theirs) && !(theirs & surerThan(identity, rank)),
      ),
    );
  }
}
