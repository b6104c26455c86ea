import type { Type } from '../catalog/compiled.ts';
import type { Content, Notification } from '../notification/model.ts';
import type { Device } from '../people/device.ts';
import type { PreferenceSet } from '../people/preferences.ts';
import type { Suppression } from '../people/suppression.ts';
import type { Backlog, Witness } from '../sending/doubt.ts';
import type { Campaign } from './campaign.ts';
import type { LoopCounts } from './loop-counts.ts';
import type { Slot } from './slots.ts';

/** What the ledger says around a notification. All of it is read at send time. */
export interface Circumstances {
  erasedAt?: number;
  /** Notifications with this `cancelKey` that happened up to then are cancelled. */
  cancelledAt?: number;
  /** The newest notification of this type, user and `cancelKey`, with the hash of its event's id. */
  newest?: Pick<Notification, 'id' | 'happenedAt'> & { event: string };
  campaign?: Campaign;
  suppression?: Suppression;
  preferences: PreferenceSet;
  slots: Slot[];
  loops: LoopCounts;
  /** The user's, on the notification's channel. */
  devices: Device[];
}

/** All that a rule may look at. */
export interface Facts extends Circumstances {
  notification: Notification;
  type?: Type;
  /** With the profile's fields filled in. Absent once it has expired. */
  content?: Content;
  /** The same for two messages that say the same. */
  fingerprint?: string;
  /** These three are about the latest attempt in doubt. */
  canBeWitnessed?: boolean;
  witness?: Witness;
  backlog?: Backlog;
  /** The address, or else the id of the device or of the inbox's user. */
  to?: string;
  device?: Device;
  /** What a fallback stands by for. */
  others?: Notification[];
  /** The user's own choice, else the event's or the profile's, else the catalog's. */
  timeZone: string;
  allowRecipients?: string[];
  smsCountries?: string[];
  now: number;
}
