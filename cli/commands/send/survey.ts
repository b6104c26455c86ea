import type { User } from '../../../core/people/user.ts';
import { inGroups } from '../../rows/groups.ts';
import type { Row } from '../../rows/row.ts';
import type { Mailing } from './mailing.ts';
import { type Identity, identify, People } from './people.ts';
import { type BadRow, checkRow, type GoodRow } from './rows.ts';

const LOOKUPS_AT_ONCE = 10;

/** `repeated` is a person on an earlier line, and `already_sent` one whom an earlier run reached. */
export type Verdict =
  (BadRow & { is: 'bad' }) | (GoodRow & { is: 'to_send' | 'repeated' | 'already_sent' });

/** What the survey asks of the ledger. */
export interface Lookups {
  wasReached(user: User): Promise<boolean>;
  profileOf(userId: string): Promise<User | undefined>;
}

/** The first pass, which sends nothing. */
export async function* survey(
  mailing: Mailing,
  rows: AsyncIterable<Row>,
  { wasReached, profileOf }: Lookups,
): AsyncGenerator<Verdict> {
  const people = new People();
  // A profile can link a user's row to one with only an address. It costs a call, so none is read until the file has such a row.
  let hasAddressRows = false;
  const unread: User[] = [];
  async function identityOf(user: User): Promise<Identity> {
    if (!user.user_id || user.email) return identify(mailing, user);
    if (!hasAddressRows) unread.push({ user_id: user.user_id });
    return identify(mailing, { ...(hasAddressRows && (await profileOf(user.user_id))), ...user });
  }
  async function judge(row: BadRow | GoodRow, identity: Identity): Promise<Verdict> {
    if (row.problem !== undefined) return { ...row, is: 'bad' };
    const isRepeat = people.has(identity);
    people.add(identity);
    return {
      ...row,
      is: isRepeat ? 'repeated' : (await wasReached(row.user)) ? 'already_sent' : 'to_send',
    };
  }
  for await (const group of inGroups(rows, LOOKUPS_AT_ONCE)) {
    const checked = group.map((row) => checkRow(mailing, row));
    hasAddressRows ||= checked.some((row) => row.problem === undefined && !row.user.user_id);
    while (hasAddressRows && unread.length > 0)
      for (const identity of await Promise.all(unread.splice(-LOOKUPS_AT_ONCE).map(identityOf)))
        people.add(identity);
    const identities = await Promise.all(
      checked.map(async (row) => (row.problem === undefined ? identityOf(row.user) : [])),
    );
    yield* await Promise.all(checked.map((row, index) => judge(row, identities[index] ?? [])));
  }
}
