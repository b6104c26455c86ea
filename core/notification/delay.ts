import { usesEndpoints } from '../../channels/specs.ts';
import type { Notification, RecordedDecision } from './model.ts';

function endOfDeliberateWait(decision: RecordedDecision): number {
  if (decision.verdict === 'approved' || decision.verdict === 'retried') return decision.at;
  return decision.reason === 'scheduled' ||
    decision.reason === 'quiet_hours' ||
    decision.reason === 'standby'
    ? decision.until
    : 0;
}

/**
 * How long a notification has been kept waiting against anyone's wish.
 * A webhook's delay is its endpoint's doing, and a row does not say when its campaign was resumed, so those have none.
 */
export function delayOf(
  { channel, happenedAt, notBefore = 0, decisions }: Notification,
  now: number,
): number | undefined {
  if (usesEndpoints(channel) || decisions.some(({ reason }) => reason === 'campaign_paused'))
    return undefined;
  return now - Math.max(happenedAt, notBefore, ...decisions.map(endOfDeliberateWait));
}
