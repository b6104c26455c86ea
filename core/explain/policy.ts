import { formatClock, formatWindow } from '../../base/clock.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../base/time.ts';
import type { Channel } from '../../channels/specs.ts';
import { channelsOf, type Type } from '../catalog/compiled.ts';

const UNITS = Object.entries({ d: DAY, h: HOUR, m: MINUTE });
const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

export function duration(time: number): string {
  const [unit, size] = UNITS.find(([, size]) => time % size === 0) ?? ['s', SECOND];
  return `${time / size}${unit}`;
}

function schedule(when: NonNullable<Type['when']>): string {
  if (typeof when === 'number') return `window ${duration(when)}`;
  const clock = formatClock(when.minute);
  return `${when.weekday === undefined ? 'daily' : WEEKDAYS[when.weekday - 1]} ${clock}`;
}

/** Names the channels only where they differ. */
function byChannel(
  type: Type,
  words: (channel: Channel) => string | undefined,
): string | undefined {
  const channels = channelsOf(type).filter((channel) => type.channels[channel]);
  if (new Set(channels.map(words)).size <= 1) return channels.map(words)[0];
  return channels
    .flatMap((channel) => (words(channel) ? `${words(channel)} (${channel})` : []))
    .join(', ');
}

/** A type's effective policy, under the catalog's own keys. What is off is undefined. */
export function policyOf(type: Type): Record<string, string | undefined> {
  const { cap, topic, fallback } = type;
  const span = (time: number | undefined): string | undefined =>
    time ? duration(time) : undefined;
  return {
    event: type.event || undefined,
    class: type.class,
    channels: channelsOf(type).join(', '),
    topic: topic && `${topic.name} (${topic.subscribedByDefault ? 'on' : 'off'} by default)`,
    when: type.when === undefined ? undefined : schedule(type.when),
    into:
      type.into && (Object.keys(type.channels).length > 0 ? `${type.into} (overflow)` : type.into),
    delay: span(type.delay),
    approval: type.needsApproval ? 'required' : undefined,
    frequencyCap: cap && `${cap.limit} per ${duration(cap.per)}`,
    repeatWindow: span(type.repeatWindow),
    quietHours: byChannel(type, (channel) => {
      const hours = type.channels[channel]?.quietHours;
      return hours === 'own' ? "the user's own" : hours && formatWindow(hours);
    }),
    fallback: fallback && `${fallback.channel} after ${duration(fallback.after)}`,
    expiresAfter: span(type.expiresAfter),
    loopLimit:
      type.loopLimit === undefined
        ? undefined
        : `${type.loopLimit}${type.loopsIfIdentical ? ' alike' : ''}`,
    retainFor: span(type.retainFor),
    retries: byChannel(
      type,
      (channel) => type.channels[channel]?.retries.map(duration).join(' ') || undefined,
    ),
    dedupKey: type.dedupKey,
    cancelKey: type.cancelKey,
    cancelOn: type.cancelOn.join(', ') || undefined,
    groupBy: type.groupBy,
    formerly: type.formerly?.join(', ') || undefined,
    mayFollow: type.mayFollow.join(', ') || undefined,
  };
}
