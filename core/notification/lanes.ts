import { usesEndpoints } from '../../channels/specs.ts';
import { CLASSES } from './classes.ts';
import type { Notification } from './model.ts';

/** Webhooks have a lane of their own, since a stranger's server can take as long as it likes. */
export const LANES = [...CLASSES, 'webhook'] as const;
export type Lane = (typeof LANES)[number];

/** What a lane's queue holds: a hint to look at one notification. */
export interface LaneMessage {
  v: 1;
  id: string;
  /** On the webhook lane, which takes one message of a group at a time. */
  group?: string;
}

/** Begins the `device` of an outcome's webhook, before the name that `addWebhook` was given. */
export const HOOK_PREFIX = 'hook:';

/** Whether it is a call to a webhook for outcomes, which is no user's message. */
export const isOutcomeCall = ({ device }: Notification): boolean =>
  device?.startsWith(HOOK_PREFIX) ?? false;

/** A webhook for outcomes hears about every user, so it gets this many calls at once. */
const HOOK_GROUPS = 4;

/** A webhook stays on its class's lane until it knows its endpoint. */
export const laneOf = (notification: Notification): Lane =>
  usesEndpoints(notification.channel) && notification.device ? 'webhook' : notification.class;

export function laneMessage(lane: Lane, id: string, device = id): LaneMessage {
  if (lane !== 'webhook') return { v: 1, id };
  if (!device.startsWith(HOOK_PREFIX)) return { v: 1, id, group: device };
  // The id is a hash, so its last digits spread the calls evenly over the groups.
  const groupNumber = Number.parseInt(id.slice(-4), 16) % HOOK_GROUPS;
  return { v: 1, id, group: `${device}:${groupNumber}` };
}
