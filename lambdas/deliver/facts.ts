import { typeNamed } from '../catalog/compiled.ts';
import type { Content, DigestItem, Notification } from '../contract/notification.ts';
import type { Reading } from '../ledger/circumstances.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Stored } from '../ledger/notifications.ts';
import { requiredBasis } from '../policy/birth.ts';
import type { Facts } from '../policy/facts.ts';
import { settingOf, subscriptionTo } from '../policy/preferences.ts';
import { sinceRetry } from '../policy/status.ts';
import { presumingWorkerDead, withAddress } from '../policy/transitions.ts';
import type { Probe } from '../policy/unknown.ts';
import type { Work } from './work.ts';

/** The facts for the rules, and the rows that they came from. */
export interface Known {
  facts: Facts;
  stored: Stored;
  slots: Reading['slots'];
  /** The content as the event gave it, without the profile's fields. */
  inline?: Content;
  items?: DigestItem[];
}

/** Reads what the rules need for a notification that is due. Nothing is cached, and what could stop it is read last. */
export async function gatherFacts(
  { ledger, catalog, allowRecipients }: Work,
  stored: Stored,
  own: Content | undefined,
  now: number,
): Promise<Known> {
  const notification = presumingWorkerDead(stored);
  const type = typeNamed(catalog, notification.type);
  const probe = await probeFor(ledger, notification, now);
  const items = notification.total ? await ledger.digests.items(notification.id) : undefined;
  // A digest takes its recipient from its newest item.
  const inline = items ? items[0] : own;
  const { circumstances, profile, slots } = await ledger.circumstances(notification, type, inline?.user ?? {});

  const user = { ...profile, ...inline?.user };
  const timeZone = settingOf(circumstances.preferences, 'timeZone') ?? user.time_zone ?? catalog.timeZone;
  const content = inline && { data: inline.data, group: inline.group, user: { ...user, time_zone: timeZone } };
  const basis =
    type &&
    (type.topic ? subscriptionTo(type.topic, notification.channel, circumstances.preferences).basis : requiredBasis(type));
  const current = {
    ...withAddress(notification, user.email),
    parked: undefined,
    basis: basis ?? notification.basis,
    policyVersion: type?.policyVersion ?? notification.policyVersion,
  };
  return {
    stored,
    slots,
    inline,
    items,
    facts: { ...circumstances, notification: current, type, content, probe, timeZone, allowRecipients, now },
  };
}

/** Finds the probe that speaks for an unknown attempt, or asks sweep for one. Security mail does not wait for probes. */
async function probeFor(ledger: Ledger, notification: Notification, now: number): Promise<Probe | undefined> {
  const last = sinceRetry(notification).attempts.at(-1);
  if (last?.outcome !== 'unknown' || notification.class === 'security') return undefined;
  const probe = await ledger.lanes.firstProbeAfter(notification.class, last.at);
  if (!probe) await ledger.lanes.wantProbe(notification.class, now);
  return probe;
}
