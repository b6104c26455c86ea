import type { RuleFacts } from './facts.ts';

/**
 * Whether the notification goes into a digest on another channel than its own. If so, it is not
 * skipped for what is wrong on its own channel: the digest rule sends it there instead.
 */
export function hasDigestElsewhere({ type, notification }: RuleFacts): boolean {
  const { channel, device } = notification;
  const digestChannels = type.digestChannels?.[channel] ?? [];
  return !device && digestChannels.some((other) => other !== channel);
}
