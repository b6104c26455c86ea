import { providerSpec } from '../../../channels/specs.ts';
import type { Decision, Notification } from '../../notification/model.ts';
import { statusOf } from '../../notification/status.ts';

/** Where no receipt will ever come, being accepted is all that can be known. */
function hasArrived(other: Notification): boolean {
  const { status } = statusOf(other);
  const accepted = other.attempts.findLast(({ outcome }) => outcome === 'accepted');
  return (
    status === 'delivered' ||
    status === 'complained' ||
    (accepted !== undefined && !providerSpec(accepted.provider).receipts)
  );
}

const STOPS = ['unsubscribed', 'frequency_cap', 'repeat_window', 'cancelled', 'loop_guard'];
const reasonFor = (other: Notification): string => statusOf(other).reason ?? '';

/** `others` are the notifications that a fallback stands by for. With none, they were refused at intake. */
export function notNeeded(others: Notification[]): Decision | undefined {
  const arrived = others.find(hasArrived);
  // A fallback must not be a way round an opt-out, a cap, a cancel or a hold, if that is all that kept the message from the user.
  const possible = others.filter(
    (other) => !['no_address', 'not_allowed', 'suppressed'].includes(reasonFor(other)),
  );
  const stopped = possible.every((other) => STOPS.includes(reasonFor(other)))
    ? possible[0]
    : undefined;
  const because = arrived ?? stopped;
  const inputs = because && {
    notification_id: because.id,
    channel: because.channel,
    status: statusOf(because).status,
  };
  return (
    inputs && {
      verdict: 'skipped',
      reason: 'not_needed',
      detail: arrived ? 'arrived' : 'stopped',
      inputs,
    }
  );
}
