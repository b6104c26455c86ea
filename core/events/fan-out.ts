// A fan-out takes one event to the members of its lists, a page at a time.

import { isObject } from '../../base/problem.ts';
import { fairGroupOf } from '../notification/lanes.ts';
import type { Envelope, EventIdentity } from './event.ts';

export interface ListProgress {
  list: string;
  /** How many of those who had joined in time have been found so far. */
  members: number;
  done: boolean;
}

export interface FanOut extends EventIdentity {
  /** The event's name, such as `comment.created`. */
  event: string;
  campaign?: string;
  happenedAt: number;
  /** When the event first reached Postroom's queue. It is for those who had joined by then. */
  takenAt: number;
  createdAt: number;
  retainUntil: number;
  /** In the order in which they are gone through. */
  lists: ListProgress[];
  /** Where it has come to in the first list that is not done. */
  cursor?: string;
  /** How many notifications it has made or found. */
  notifications: number;
  /** Something could not be made for some members. So a repeat of the event begins it again. */
  hasFailures?: boolean;
}

/** Kept until the fan-out is done. */
export interface FanOutContent {
  /** In Postroom's own shape, with only its lists in `to`. */
  envelope: Envelope;
  /** The users that the event also named by themselves, and that have their notifications. */
  named: string[];
  /** Each message that it made for an address with no user id, which may be a member's. */
  addressed: string[];
}

/** The next list to go through, or nothing if the fan-out is done. */
export const listInHand = ({ lists }: FanOut): ListProgress | undefined =>
  lists.find(({ done }) => !done);

interface PageDone {
  members: number;
  notifications: number;
  /** Absent at the end of the list. */
  cursor?: string;
}

export function withPage(fanOut: FanOut, { members, notifications, cursor }: PageDone): FanOut {
  const inHand = listInHand(fanOut);
  const lists = fanOut.lists.map((one) =>
    one === inHand ? { ...one, members: one.members + members, done: cursor === undefined } : one,
  );
  return { ...fanOut, lists, cursor, notifications: fanOut.notifications + notifications };
}

/** A hint to go on with a fan-out. It shares the standard events queue, so it needs no other. */
export interface FanOutMessage {
  v: 1;
  fanOut: string;
  group?: string;
}

export function fanOutMessage(handle: string, { tenant, campaign, lists }: FanOut): FanOutMessage {
  return { v: 1, fanOut: handle, group: fairGroupOf({ tenant, campaign, list: lists[0]?.list }) };
}

export const isFanOutMessage = (value: unknown): value is FanOutMessage =>
  isObject(value) && value.v === 1 && typeof value.fanOut === 'string';
