import type { Type } from '../catalog/compiled.ts';
import type { Content, Notification } from '../notification/model.ts';
import type { Device } from '../people/device.ts';
import type { PreferenceSet } from '../people/preferences.ts';
import type { SuppressionInForce } from '../people/suppression.ts';
import type { Tenant } from '../people/tenant.ts';
import type { Backlog, Witness } from '../sending/doubt.ts';
import type { Campaign } from './campaign.ts';
import type { LoopCounts } from './loop-counts.ts';
import type { Slot } from './slots.ts';

/** What can stop a notification even once it is in a digest. */
export interface StopFacts {
  /** Notifications with this `cancelKey` that happened up to then are cancelled. */
  cancelledAt?: number;
  /** The newest notification of this type, user and `cancelKey`. `event` hashes its event id. */
  newest?: Pick<Notification, 'id' | 'happenedAt'> & { event: string };
  campaign?: Campaign;
  /** It came by a list, and the user is on none of its event's lists now. */
  hasLeftLists?: boolean;
  /** With `unlessRead`: when the same message was read in the inbox. */
  readAt?: number;
}

/** All that a rule may look at to judge a digest's item. */
export type ItemFacts = StopFacts & { notification: Pick<Notification, 'eventId' | 'happenedAt'> };

/** All that `decide` and the rules may look at. It is read afresh before each attempt. */
export interface Facts extends StopFacts {
  now: number;
  notification: Notification;
  /** Absent if it has left the catalog. */
  type?: Type;
  /** With the profile's fields filled in. Absent once it has expired. */
  content?: Content;
  /** The same for two messages that say the same. */
  fingerprint?: string;

  /** It has an address, a device or an inbox to go to. */
  isReachable: boolean;
  /** The address, or else the id of the device or of the inbox's user. Evidence never has it. */
  to?: string;
  device?: Device;
  suppression?: SuppressionInForce;
  preferences: PreferenceSet;
  tenant?: Tenant;
  /** The user's own choice, else the event's or the profile's, else the catalog's. */
  timeZone: string;

  /** For a fallback: the notifications on the type's other channels. */
  others?: Notification[];
  /** What the user has lately been sent, on this channel and in this class. */
  slots: Slot[];
  loops: LoopCounts;

  /** These three are about the latest attempt in doubt. */
  canBeWitnessed?: boolean;
  witness?: Witness;
  backlog?: Backlog;

  /** These two come from the construct's props. */
  allowRecipients?: string[];
  smsCountries?: string[];
}

/** The rules are asked only about a notification that still has its type and its content. */
export type RuleFacts = Facts & { type: Type; content: Content };
