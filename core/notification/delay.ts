import { usesEndpoints } from '../../channels/specs.ts';
import type { Notification, RecordedDecision } from './model.ts';

const DELIBERATE_WAITS = ['scheduled', 'quiet_hours', 'standby'];

function endOfDeliberateWait(decision: RecordedDecision): number {
  if (decision.verdict === 'approved' || decision.verdict === 'retried') return decision.at;
  const isDeliberate =
    decision.verdict === 'deferred' && DELIBERATE_WAITS.includes(decision.reason);
  return isDeliberate ? decision.until : 0;
}

/** How late it is, not counting the waits that someone asked for. Nothing if that is unknown. */
export function delayOf(notification: Notification, now: number): number | undefined {
  const { channel, happenedAt, notBefore = 0, decisions } = notification;
  // A call to an endpoint is late because of the endpoint, which says nothing of Postroom.
  if (usesEndpoints(channel)) return undefined;
  // A notification does not say when its campaign was resumed.
  if (decisions.some(({ reason }) => reason === 'campaign_paused')) return undefined;
  return now - Math.max(happenedAt, notBefore, ...decisions.map(endOfDeliberateWait));
}
