// Intake drops a repeated event only if it names the person in the same way and gives the same dedup key.
// An edited file can change either, so the ledger is asked whom the campaign has reached.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../../client/api.ts';
import type { User } from '../../../core/people/user.ts';
import type { Mailing } from './mailing.ts';
import { ID_PREFIX, identify } from './people.ts';

const QUIET_FOR = 2000;

/** Returns once an earlier run's events have stopped reaching the ledger. */
export async function awaitIntake(
  api: Api,
  { campaign }: Mailing,
  onBusy: () => void,
): Promise<void> {
  const newest = async (): Promise<string | undefined> => {
    const { value } = await api.listNotifications({ campaign, pageSize: 1 }).next();
    return value?.source_event_id?.startsWith(ID_PREFIX) ? value.notification_id : undefined;
  };
  let last = await newest();
  for (let round = 0; last; round++) {
    if (round === 1) onBusy();
    await sleep(QUIET_FOR);
    const latest = await newest();
    last = latest === last ? undefined : latest;
  }
}

/** Gives a test of whether the campaign already has a notification of this type for a person. */
export async function readEarlier(
  api: Api,
  mailing: Mailing,
): Promise<(user: User) => Promise<boolean>> {
  const { campaign, type } = mailing;
  const [userIds, anonymous] = [new Set<string>(), new Set<string>()];
  for await (const { type: name, user_id, source_event_id } of api.listNotifications({
    campaign,
    pageSize: 100,
  })) {
    if (name !== type.name) continue;
    if (user_id) userIds.add(user_id);
    else if (source_event_id) anonymous.add(source_event_id);
  }
  const byAddress = (user: User): boolean =>
    identify(mailing, user).some((name = '') => anonymous.has(name));

  return async (user) => {
    const { user_id, email } = user;
    if (userIds.has(user_id ?? '') || byAddress(user)) return true;
    // Only a campaign that names people in both ways costs a call for each row.
    if (user_id)
      return !email && anonymous.size > 0 && byAddress((await api.getUser(user_id)) ?? {});
    if (!email || userIds.size === 0) return false;
    for await (const one of api.listNotifications({ campaign, address: email }))
      if (one.type === type.name) return true;
    return false;
  };
}
