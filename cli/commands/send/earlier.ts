// Intake drops a repeated event only if it names the person in the same way and gives the same
// dedup key. An edited file can change either, so the ledger is asked whom the campaign reached.

import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../base/time.ts';
import type { Api } from '../../../client/api.ts';
import type { User } from '../../../core/people/user.ts';
import type { Mailing } from './mailing.ts';
import { eventIdForLists, ID_PREFIX, identify } from './people.ts';

const QUIET_FOR = 2 * SECOND;

/** Returns once an earlier run's events have stopped reaching the ledger. */
export async function awaitIntake(api: Api, mailing: Mailing, onBusy: () => void): Promise<void> {
  const { campaign, tenant } = mailing;
  // A large list may take an hour, and one whose hint was lost stands still for minutes.
  const toLists = await api.getEvent(eventIdForLists(mailing), { tenant });
  const unfinished = toLists?.lists.find(({ done }) => !done);
  if (unfinished) {
    throw new Error(
      `The campaign ${campaign} is still going through the list ${unfinished.list}, ` +
        'whose members could get it twice. Run this again later. Nothing was sent.',
    );
  }
  const newestFromSend = async (): Promise<string | undefined> => {
    const { value } = await api.listNotifications({ campaign, tenant, pageSize: 1 }).next();
    return value?.source_event_id?.startsWith(ID_PREFIX) ? value.notification_id : undefined;
  };
  let last = await newestFromSend();
  for (let round = 0; last; round++) {
    if (round === 1) onBusy();
    await sleep(QUIET_FOR);
    const latest = await newestFromSend();
    if (latest === last) return;
    last = latest;
  }
}

/** Gives a test of whether the campaign already has a notification of this type for a person. */
export async function readEarlier(
  api: Api,
  mailing: Mailing,
): Promise<(user: User) => Promise<boolean>> {
  const { campaign, tenant, type } = mailing;
  const userIds = new Set<string>();
  // Of those sent to an address with no user id. Such an event's id is made from the address.
  const eventIds = new Set<string>();
  for await (const one of api.listNotifications({ campaign, tenant, pageSize: 100 })) {
    if (one.type !== type.name) continue;
    if (one.user_id) userIds.add(one.user_id);
    else if (one.source_event_id) eventIds.add(one.source_event_id);
  }
  const wasReachedByAddress = (user: User): boolean =>
    identify(mailing, user).some((eventId = '') => eventIds.has(eventId));

  return async (user) => {
    const { user_id, email } = user;
    if (userIds.has(user_id ?? '') || wasReachedByAddress(user)) return true;
    // Only a campaign that names people both by id and by address costs a call for each row.
    if (user_id) {
      if (email || eventIds.size === 0) return false;
      const profile = await api.getUser(user_id);
      return wasReachedByAddress(profile ?? {});
    }
    if (!email || userIds.size === 0) return false;
    for await (const one of api.listNotifications({ campaign, tenant, address: email })) {
      if (one.type === type.name) return true;
    }
    return false;
  };
}
