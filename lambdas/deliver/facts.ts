import type { CompiledCatalog } from '../catalog/compiled.ts';
import type { Content, Notification } from '../contract/notification.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Facts } from '../policy/rules.ts';
import { presumingWorkerDead, withAddress } from '../policy/transitions.ts';
import type { Probe } from '../policy/unknown.ts';

/** Reads what the rules need for a notification that is due. Nothing is cached, and the suppression is read last. */
export async function gatherFacts(
  ledger: Ledger,
  catalog: CompiledCatalog,
  stored: Notification,
  inline: Content | undefined,
  now: number,
): Promise<Facts> {
  const notification = presumingWorkerDead(stored);
  const probe = await probeFor(ledger, notification, now);
  const profile = notification.userId ? await ledger.profiles.get(notification.userId) : undefined;
  const content = inline && { data: inline.data, user: { ...profile, ...inline.user } };
  const address = content?.user.email;
  return {
    notification: withAddress(notification, address),
    type: catalog.types.find(({ name }) => name === notification.type),
    content,
    suppression: address ? await ledger.suppressions.get(address) : undefined,
    probe,
    timeZone: catalog.timeZone,
    now,
  };
}

/** Finds the probe that speaks for an unknown attempt, or asks sweep for one. Security mail does not wait for probes. */
async function probeFor(ledger: Ledger, notification: Notification, now: number): Promise<Probe | undefined> {
  const last = notification.attempts.at(-1);
  if (last?.outcome !== 'unknown' || notification.class === 'security') return undefined;
  const probe = await ledger.lanes.firstProbeAfter(notification.class, last.at);
  if (!probe) await ledger.lanes.wantProbe(notification.class, now);
  return probe;
}
