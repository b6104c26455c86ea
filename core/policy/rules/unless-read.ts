// With `unlessRead`, the inbox goes first, and the other channels only if its item stays unread.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { iso } from '../../../base/time.ts';
import { formatDuration, timeInWords } from '../../../base/words.ts';
import type { Channel } from '../../../channels/specs.ts';
import type { Type } from '../../catalog/compiled.ts';
import { channelsOf } from '../../catalog/compiled.ts';
import { Duration } from '../../catalog/fields.ts';
import { defineRule, skip } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    unlessRead?: number;
  }
}

export const unlessRead = defineRule({
  keys: {
    unlessRead: described(
      'How long the other channels wait. They do not go if the inbox item has been read',
      v.optional(Duration),
    ),
  },
  settings: (entry) => ({ unlessRead: entry.unlessRead }),
  keyChecks(entry, type) {
    if (entry.unlessRead === undefined) return [];
    const checks = [
      {
        fails: type.class === 'security',
        cause: 'is not allowed: security mail never waits, and whoever read it may be an intruder.',
      },
      {
        fails: !entry.channels?.inbox,
        cause: 'needs an inbox channel, since only that can be read.',
      },
      {
        fails: channelsOf(type).every((channel) => channel === 'inbox'),
        cause: 'needs a channel besides the inbox to hold back.',
      },
      {
        fails: entry.unlessRead + (type.fallback?.after ?? 0) >= type.expiresAfter,
        cause: 'would wait until the type has expired.',
      },
    ];
    const first = checks.find(({ fails }) => fails);
    return first ? [{ key: 'unlessRead', ...first }] : [];
  },
  describe: (type) => ({
    unlessRead: type.unlessRead === undefined ? undefined : formatDuration(type.unlessRead),
  }),

  checkEvenInDigest: ({ readAt }) =>
    readAt === undefined ? undefined : skip('already_read', { read_at: iso(readAt) }),

  explain: {
    already_read: ({ inputs }) => `they read it in their inbox at ${timeInWords(inputs.read_at)}`,
  },
});

export const waitsToBeRead = (type: Type, channel: Channel): boolean =>
  type.unlessRead !== undefined && channel !== 'inbox';
