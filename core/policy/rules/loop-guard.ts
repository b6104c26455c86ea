import type { Type } from '../../catalog/compiled.ts';
import type { Decision, Notification } from '../../notification/model.ts';

const HELD_AT_DEPTH = 3;

/** The notification that an event names as `caused_by`. It has no type if the ledger does not know it. */
export type Cause = Pick<Notification, 'id'> & Partial<Pick<Notification, 'type' | 'depth'>>;

export const depthAfter = (cause: Cause | undefined): number | undefined =>
  cause && (cause.depth ?? 0) + 1;

/** Whether a new notification must wait for a person. */
export function holdFor(type: Type, cause: Cause | undefined): Decision | undefined {
  const depth = depthAfter(cause) ?? 0;
  const inputs = cause && { caused_by: cause.id, causing_type: cause.type, depth };
  if (cause && !type.mayFollow.includes(cause.type ?? ''))
    return {
      verdict: 'held',
      reason: 'loop_guard',
      detail: cause.type ? 'not_in_may_follow' : 'cause_unknown',
      inputs,
    };
  if (depth >= HELD_AT_DEPTH)
    return { verdict: 'held', reason: 'loop_guard', detail: 'chain_too_long', inputs };
  return type.needsApproval ? { verdict: 'held', reason: 'approval_required', inputs } : undefined;
}
