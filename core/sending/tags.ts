// What goes in a message's attempt tag, and comes back in its receipts.

import type { Class } from '../notification/classes.ts';
import { CLASSES } from '../notification/classes.ts';

/** An attempt's public id. It begins with the notification's, so a receipt needs no index to find its row. */
export const attemptTag = (notificationId: string, attemptId: string): string =>
  `${notificationId}-${attemptId}`;

/** A probe, or a sampled mail: a call whose receipt shows that its lane's receipts from that provider are arriving. */
export interface WatchedCall {
  lane: Class;
  provider: string;
  sentAt: number;
}

/** Stands in a probe's attempt tag. */
export const probeTag = ({ lane, provider, sentAt }: WatchedCall): string =>
  `probe-${lane}-${sentAt}${provider === 'ses' ? '' : `-${provider}`}`;

export function readProbeTag(tag: string): WatchedCall | undefined {
  const [, name, sentAt, provider = 'ses'] = /^probe-(\w+)-(\d+)(?:-(\w+))?$/.exec(tag) ?? [];
  const lane = CLASSES.find((klass) => klass === name);
  return lane && { lane, provider, sentAt: Number(sentAt) };
}
