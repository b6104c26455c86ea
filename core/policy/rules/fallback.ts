// A fallback channel stands by, and goes only if the type's other channels have not arrived.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { formatDuration } from '../../../base/words.ts';
import type { Channel } from '../../../channels/specs.ts';
import { CHANNELS, providerSpec } from '../../../channels/specs.ts';
import { channelsIn } from '../../catalog/entry-channels.ts';
import { Duration } from '../../catalog/fields.ts';
import type { Decision, Notification } from '../../notification/model.ts';
import { statusOf } from '../../notification/status.ts';
import { defineRule, skip } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    fallback?: { channel: Channel; after: number };
  }
}

const Fallback = v.strictObject({
  channel: described('The channel that stands by', v.picklist(CHANNELS)),
  after: described('How long the others get, such as 2m', Duration),
});

/** Why a message could never have gone on its channel. */
const UNREACHABLE = ['no_address', 'not_allowed', 'suppressed'];
/** A fallback must not be a way round any of these. */
const DELIBERATE = ['unsubscribed', 'frequency_cap', 'repeat_window', 'cancelled', 'loop_guard'];

export const fallback = defineRule({
  keys: {
    fallback: described(
      'One of channels, used only if the others have not arrived in time',
      v.optional(Fallback),
    ),
  },

  settings: (entry) => ({ fallback: entry.fallback }),

  keyChecks(entry, type) {
    if (!entry.fallback) return [];
    const { channel, after } = entry.fallback;
    const channels = channelsIn(entry);
    const checks = [
      {
        fails: type.class !== 'security' && !entry.critical,
        cause: 'is only for a security type, or a transactional one with "critical: true".',
      },
      {
        fails: !channels.includes(channel),
        cause: `names ${channel}, which has no template under channels.`,
      },
      {
        fails: channels.every((other) => other === channel || other === 'inbox'),
        cause:
          'needs another channel to stand by for. The inbox does not count, since it never fails.',
      },
      {
        fails: type.expiresAfter > 0 && after >= type.expiresAfter,
        cause: 'would wait until the type has expired.',
      },
      {
        fails: type.needsApproval === true,
        cause: 'cannot go with approval: its wait would be over before the others were let go.',
      },
    ];
    return checks.map((check) => ({ key: 'fallback', ...check }));
  },

  describe: (type) => ({
    fallback:
      type.fallback && `${type.fallback.channel} after ${formatDuration(type.fallback.after)}`,
  }),

  check({ others = [] }) {
    const arrived = others.find(hasArrived);
    if (arrived) return notNeeded(arrived, 'arrived');
    const reachable = others.filter((other) => !endedAs(other, UNREACHABLE));
    const [first] = reachable;
    const wereAllStopped = reachable.every((other) => endedAs(other, DELIBERATE));
    return first && wereAllStopped ? notNeeded(first, 'stopped') : undefined;
  },

  explain: {
    standby: () => 'it is a fallback, and the other channels have their turn first',
    not_needed({ detail, inputs }) {
      if (detail === 'no_items') return 'every item of the digest had been left out';
      const fate = detail === 'arrived' ? 'arrived' : 'was stopped on purpose';
      return `it is a fallback, and the ${inputs.channel} ${fate} (${inputs.notification_id})`;
    },
  },
});

function hasArrived(other: Notification): boolean {
  const { status } = statusOf(other);
  if (status === 'delivered' || status === 'complained') return true;
  // Where no receipt will ever come, being accepted is all that can be known.
  const accepted = other.attempts.findLast(({ outcome }) => outcome === 'accepted');
  return accepted !== undefined && !providerSpec(accepted.provider).receipts;
}

const endedAs = (other: Notification, reasons: string[]): boolean =>
  reasons.includes(statusOf(other).reason ?? '');

function notNeeded(other: Notification, detail: 'arrived' | 'stopped'): Decision {
  const { id, channel } = other;
  const { status } = statusOf(other);
  return skip('not_needed', { notification_id: id, channel, status }, detail);
}
