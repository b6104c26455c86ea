import { together } from '../../base/async.ts';
import { providerSpec } from '../../channels/specs.ts';
import { typeNamed } from '../../core/catalog/compiled.ts';
import { OUTCOME_TYPE } from '../../core/catalog/outcome-type.ts';
import { requiredBasis } from '../../core/notification/create.ts';
import { HOOK_PREFIX } from '../../core/notification/lanes.ts';
import type { Content, DigestItem, Notification } from '../../core/notification/model.ts';
import { mayHaveGone } from '../../core/notification/status.ts';
import { presumingWorkerDead, withAddress } from '../../core/notification/transitions.ts';
import type { Device } from '../../core/people/device.ts';
import { subscriptionTo } from '../../core/people/preferences.ts';
import { digestContent, recipientOf } from '../../core/people/recipient.ts';
import type { Facts } from '../../core/policy/facts.ts';
import { fingerprintOf } from '../../core/policy/loop-counts.ts';
import { doubtsOf, lastCalledAt, needsWitness } from '../../core/sending/doubt.ts';
import type { Reading } from '../ledger/circumstances.ts';
import type { Stored } from '../ledger/notifications.ts';
import { secretValue } from '../runtime/secret.ts';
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
  work: Work,
  stored: Stored,
  own: Content | undefined,
  now: number,
): Promise<Known> {
  const { ledger, catalog } = work;
  const notification = presumingWorkerDead(stored);
  const type =
    notification.type === OUTCOME_TYPE.name ? OUTCOME_TYPE : typeNamed(catalog, notification.type);
  const hook = await hookFor(work, notification);
  const others =
    notification.standsBy && (await ledger.notifications.getWithSiblings(notification.standsBy));
  const doubt = await doubtFacts(work, notification);
  const items = notification.total
    ? await ledger.digests.items(notification.parent ?? notification.id)
    : undefined;
  const inline = items ? digestContent(items, notification.channel) : own;
  const { circumstances, profile, address, slots } = await ledger.circumstances(
    notification,
    type,
    inline?.user ?? {},
    catalog.country,
  );
  const devices = circumstances.devices.filter(({ kind }) => work.providers.has(kind));
  // A phone may have changed its token while its one push waited.
  const isGone =
    notification.channel === 'push' && !devices.some(({ id }) => id === notification.device);
  const bound =
    isGone && !notification.parent && !notification.siblings && !mayHaveGone(notification)
      ? undefined
      : notification.device;
  const device = bound
    ? (hook ?? devices.find(({ id }) => id === bound))
    : (devices.find(({ blocked }) => !blocked) ?? devices[0]);
  const to =
    address ?? device?.id ?? (notification.channel === 'inbox' ? notification.userId : undefined);

  const user = recipientOf(inline?.user, profile, circumstances.preferences, catalog.timeZone);
  const content = inline && {
    data: inline.data,
    group: inline.group,
    attachments: inline.attachments,
    user,
  };
  const basis =
    type &&
    (type.topic
      ? subscriptionTo(type.topic, notification.channel, circumstances.preferences).basis
      : requiredBasis(type));
  const { allowRecipients, smsCountries } = catalog;
  const current = {
    ...withAddress(notification, address),
    parked: undefined,
    device: bound,
    basis: basis ?? notification.basis,
    policyVersion: type?.policyVersion ?? notification.policyVersion,
  };
  return {
    stored,
    slots,
    inline,
    items,
    facts: {
      ...circumstances,
      ...doubt,
      notification: current,
      type,
      content,
      fingerprint: inline && fingerprintOf(items ?? [inline.data, inline.attachments]),
      to,
      device,
      devices,
      others,
      timeZone: user.time_zone,
      allowRecipients,
      smsCountries,
      now,
    },
  };
}

async function hookFor(
  { hooks }: Work,
  { device: id = '' }: Notification,
): Promise<Device | undefined> {
  const hook = id.startsWith(HOOK_PREFIX) ? hooks[id.slice(HOOK_PREFIX.length)] : undefined;
  return hook && { ...hook, kind: 'webhook', id, at: 0, secret: await secretValue(hook.secret) };
}

async function doubtFacts(
  { ledger, providers, batch }: Work,
  notification: Notification,
): Promise<Pick<Facts, 'canBeWitnessed' | 'witness' | 'backlog'>> {
  const doubt = doubtsOf(notification).at(-1);
  if (!doubt || !providerSpec(doubt.provider).receipts) return {};
  const [provider, sentAt] = [doubt.provider, lastCalledAt(doubt)];
  const isNeeded = needsWitness(notification.class, provider);
  const [witness, backlog] = await together([
    isNeeded
      ? ledger.lanes.witnessAfter({ lane: notification.class, provider, sentAt })
      : undefined,
    batch.backlogOf(provider),
  ]);
  return {
    canBeWitnessed: isNeeded && (providers.has(provider) || witness !== undefined),
    witness,
    backlog,
  };
}
