// A type's policy in words, for `postroom check` and `postroom plan`.
import { formatClock } from '../../base/clock.ts';
import { formatDuration } from '../../base/words.ts';
import type { Type } from '../catalog/compiled.ts';
import { channelsOf } from '../catalog/compiled.ts';
import { RULES } from '../policy/rules.ts';

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

function describeSchedule({ when }: Type): string | undefined {
  if (when === undefined) return undefined;
  if (typeof when === 'number') return `window ${formatDuration(when)}`;
  const day = when.weekday === undefined ? 'daily' : WEEKDAYS[when.weekday - 1];
  return `${day} ${formatClock(when.minute)}`;
}

/** By the catalog's own keys, with every default filled in. What is off is undefined. */
export function describePolicy(type: Type): Record<string, string | undefined> {
  const { topic, into } = type;
  const alsoGoesAlone = Object.keys(type.channels).length > 0;
  return {
    event: type.event || undefined,
    class: type.class,
    channels: channelsOf(type).join(', '),
    topic: topic && `${topic.name} (${topic.subscribedByDefault ? 'on' : 'off'} by default)`,
    when: describeSchedule(type),
    into: into && alsoGoesAlone ? `${into} (overflow)` : into,
    ...Object.assign({}, ...RULES.map((rule) => rule.describe?.(type))),
    expiresAfter: formatDuration(type.expiresAfter),
    retainFor: formatDuration(type.retainFor),
    dedupKey: type.dedupKey,
    groupBy: type.groupBy,
    formerly: type.formerly?.join(', ') || undefined,
  };
}
