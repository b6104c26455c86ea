// Reads, through the API, all that a replay needs.

import { maskAddress } from '../../../base/address.ts';
import { chunks } from '../../../base/async.ts';
import type { Api, Evidence, Preferences } from '../../../client/api.ts';
import { type CompiledCatalog, typeNamed } from '../../../core/catalog/compiled.ts';
import { OUTCOME_TYPE } from '../../../core/catalog/outcome-type.ts';
import { notificationId } from '../../../core/notification/id.ts';
import { differ } from './changes.ts';
import { inputOf } from './evidence.ts';

export interface Today {
  preferences: Preferences;
  timeZone?: string;
}

export interface History {
  deployed: CompiledCatalog;
  /** What is older is not replayed, but still counts towards caps. */
  from: number;
  evidence: Evidence[];
  cutShort: boolean;
  users: Map<string, Today>;
  /** Masked addresses that are suppressed for a complaint today. */
  complainers: Set<string>;
}

const AT_ONCE = 10;

export async function readHistory(
  api: Api,
  deployed: CompiledCatalog,
  next: CompiledCatalog,
  { since, limit }: { since: number; limit: number },
): Promise<History> {
  const from = Date.parse((await api.getHealth()).now) - since;
  const all: Evidence[] = [];
  let cutShort = false;
  for await (const one of api.listNotifications({ pageSize: 100 })) {
    cutShort = all.length === limit;
    if (cutShort) break;
    if (one.type !== OUTCOME_TYPE.name) all.push(one);
  }
  const evidence = withoutSiblings(all);
  const recent = evidence.filter(({ created_at }) => Date.parse(created_at) >= from);

  const users = new Map<string, Today>();
  const wanted = new Set(
    recent.flatMap((one) => (one.user_id && needsToday(one, deployed, next) ? one.user_id : [])),
  );
  for (const some of chunks([...wanted], AT_ONCE))
    await Promise.all(
      some.map(async (id) => {
        // An id that cannot go in a path has no settings to read, and its notifications stay in doubt.
        const read = await Promise.all([api.getPreferences(id), api.getUser(id)]).catch(
          (error: { code?: string }) => {
            if (error.code !== 'invalid_field') throw error;
          },
        );
        if (read)
          users.set(id, {
            preferences: read[0],
            timeZone: read[0].time_zone ?? read[1]?.time_zone,
          });
      }),
    );

  const complainers = new Set<string>();
  if (recent.some((one) => one.class !== (typeNamed(next, one.type) ?? one).class))
    for await (const { address, reason } of api.listSuppressions({ pageSize: 100 }))
      if (address && reason === 'complaint') complainers.add(maskAddress(address));
  return { deployed, from, evidence, cutShort, users, complainers };
}

function needsToday(evidence: Evidence, deployed: CompiledCatalog, next: CompiledCatalog): boolean {
  const [old, type] = [typeNamed(deployed, evidence.type), typeNamed(next, evidence.type)];
  if (!old || !type || old.policyVersion === type.policyVersion) return false;
  const hours = type.quietHours?.[evidence.channel];
  const isNew =
    differ(hours, old.quietHours?.[evidence.channel]) || deployed.timeZone !== next.timeZone;
  return Boolean(
    (type.topic && type.topic.name !== old.topic?.name) ||
      (hours && (isNew || !inputOf(evidence, 'time_zone'))),
  );
}

/** A message counts once, however many devices it went to. */
function withoutSiblings(all: Evidence[]): Evidence[] {
  const messages = Map.groupBy(all, (one) =>
    JSON.stringify([one.type, one.channel, one.user_id, one.dedup_key, one.created_at]),
  );
  return [...messages.values()].flatMap((group) =>
    group.filter(
      ({ notification_id: id, device_id }) =>
        !device_id ||
        !group.some((other) => notificationId(other.notification_id, device_id) === id),
    ),
  );
}
