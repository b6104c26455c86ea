// Why a rule decided as it did, in words. The console shows these too, so nothing here may need Node.
import type { Evidence } from '../api/replies.ts';

export type Decision = Evidence['decisions'][number];

type Inputs = NonNullable<Decision['inputs']>;
type Cause = (facts: { detail: string; inputs: Inputs; evidence: Evidence }) => string;

export const when = (time: unknown): string => `${String(time).slice(0, 19).replace('T', ' ')} UTC`;

export const counted = (count: unknown, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

function span(seconds: unknown): string {
  const units = Object.entries({ hour: 3600, minute: 60, second: 1 });
  const [unit, size] = units.find(([, size]) => Number(seconds) % size === 0) ?? ['second', 1];
  return Number(seconds) > 48 * 3600 && Number(seconds) % 86_400 === 0
    ? counted(Number(seconds) / 86_400, 'day')
    : counted(Number(seconds) / size, unit);
}

function preference({ preference: basis, chosen_at, at_address }: Inputs, channel: string): string {
  const [kind = '', name] = String(basis).split(':');
  const on = chosen_at ? ` on ${when(chosen_at)}` : '';
  const who = at_address ? 'someone at this address' : 'they';
  const words: Record<string, string> = {
    subscribed: `they subscribed to ${name} by ${channel}${on}`,
    unsubscribed: `${who} unsubscribed from ${name} by ${channel}${on}`,
    default_subscribed: `the topic ${name} is on by default, and they have not turned it off`,
    default_unsubscribed: `the topic ${name} needs an opt-in, and they have not given one`,
    channel_off: `${who} turned off all optional ${name}${on}`,
  };
  return words[kind] ?? String(basis);
}

const cap = ({ cap, cap_seconds, cap_used }: Inputs): string =>
  `they had had ${cap_used} of the ${cap} allowed in ${span(cap_seconds)}`;

const SUPPRESSIONS: Record<string, string> = {
  hard_bounce: 'an earlier message to the address bounced for good',
  complaint: 'they reported an earlier mail as spam',
  bulk_complaint: 'they reported an earlier marketing or digest mail as spam',
  opted_out: 'they replied STOP',
  soft_bounces:
    'mail to it bounced on five days with none delivered between, which stops marketing and digest mail',
  manual: 'an operator or an import blocked the address',
};

const PAUSES: Record<string, string> = {
  SendingDisabled: 'AWS has paused sending for the SES account',
  LaneFailing: 'the provider is not answering',
  DailyAllowanceSpent: "this class has used its share of SES's daily quota",
};

const REACTIONS: Record<string, string> = {
  unsubscribe_rate: 'unsubscribe',
  bounce_rate: 'bounce',
  complaint_rate: 'complaint',
};

const WAYS: Record<string, string> = {
  no_address: 'have no address',
  suppressed: 'are suppressed',
  unsubscribed: 'opted out',
};

/** Each finishes a sentence that has "because" in it. An erasure removes the inputs, and with them the right to call these. */
const CAUSES: Record<string, Cause> = {
  scheduled: ({ evidence }) =>
    evidence.digest_items
      ? 'the digest is still collecting'
      : "the event's send_at or the type's delay sets a later time",
  quiet_hours: ({ inputs }) =>
    `it falls in their quiet hours, ${inputs.quiet_hours} in ${inputs.time_zone}`,
  backoff: () => 'the last attempt failed in a way that may pass',
  throttled: ({ detail }) =>
    detail === 'NoTurnFree'
      ? "other mail is using all of SES's rate"
      : `the provider asked for less traffic (${detail})`,
  provider_paused: ({ detail }) =>
    PAUSES[detail] ?? `the provider refuses to send anything (${detail})`,
  campaign_paused: ({ detail, inputs, evidence }) =>
    detail === 'operator'
      ? `an operator paused the campaign ${evidence.campaign}`
      : `the campaign ${evidence.campaign} paused itself after ${counted(inputs.seen, REACTIONS[detail] ?? detail)} in ${inputs.sent} sent`,
  receipts_backlog: () => 'the receipt of an attempt in doubt may be waiting in the receipts queue',
  standby: () => 'it is a fallback, and the other channels have their turn first',
  approval_required: () => 'this type needs approval',
  loop_guard: ({ detail, inputs }) =>
    ({
      loop_limit: `this type had gone to them${inputs.identical ? ' with the same data' : ''} ${counted(inputs.sent_this_hour, 'time')} within an hour, which looks like a loop`,
      not_in_may_follow: `${inputs.caused_by} caused its event, and mayFollow does not list that one's type, ${inputs.causing_type}`,
      cause_unknown: `its event was caused by ${inputs.caused_by}, which is not in the ledger`,
    })[detail] ?? `it ends a chain of ${inputs.depth} notifications that each caused the next`,
  suppressed: ({ detail, inputs }) =>
    detail === 'invalid_token'
      ? `the provider says that the device is gone (${inputs.code})`
      : `the address has been suppressed since ${when(inputs.suppressed_at)}: ${SUPPRESSIONS[detail] ?? detail}`,
  unsubscribed: ({ inputs, evidence }) => preference(inputs, evidence.channel),
  frequency_cap: ({ inputs }) => `the frequency cap was reached: ${cap(inputs)}`,
  repeat_window: ({ inputs }) =>
    `the same type went to them at ${when(inputs.last_sent_at)}, and may not repeat within ${span(inputs.repeat_seconds)}`,
  digested: ({ detail, inputs, evidence }) => {
    const why = inputs.instead_of
      ? `on ${evidence.channel} they ${WAYS[String(inputs.instead_of)]}`
      : inputs.cap && cap(inputs);
    return `it was put in the digest ${detail}${why ? `, since ${why}` : ''}`;
  },
  no_address: ({ detail, evidence: { channel } }) => {
    if (detail === 'unreadable_phone') return 'their phone number could not be read';
    if (channel === 'push' || channel === 'webhook')
      return `they have no ${channel === 'push' ? 'device' : 'endpoint'} registered`;
    if (channel === 'inbox') return 'an inbox needs a user_id, and the event gave none';
    return `neither the event nor their profile has ${channel === 'email' ? 'an email address' : 'a phone number'}`;
  },
  not_allowed: ({ detail, inputs }) =>
    detail === 'country'
      ? `the number's country, ${inputs.country}, is not one that this stack may send to`
      : "they are not in this stack's allowRecipients",
  cancelled: ({ detail, inputs, evidence }) =>
    ({
      operator: `${inputs.by} cancelled it`,
      campaign: `the campaign ${evidence.campaign} was cancelled at ${when(inputs.cancelled_at)}`,
      replaced: `a newer event with the same cancelKey replaced it with ${inputs.replaced_by}`,
    })[detail] ??
    `its cancelKey was cancelled at ${when(inputs.cancelled_at)}, by a cancelOn event or through the API`,
  not_needed: ({ detail, inputs }) =>
    detail === 'arrived'
      ? `it is a fallback, and the ${inputs.channel} arrived (${inputs.notification_id})`
      : `it is a fallback, and the ${inputs.channel} was stopped on purpose (${inputs.notification_id})`,
  render_error: ({ detail }) => `it could not be made. ${detail.replace(/\.$/, '')}`,
  retries_exhausted: ({ evidence }) =>
    `it ran out of retries after ${counted(evidence.attempts.length, 'attempt')}`,
  expired: ({ evidence }) => `it expired at ${when(evidence.expires_at)}`,
  type_removed: ({ detail, evidence }) =>
    detail === 'no_provider'
      ? `the stack no longer has a provider for ${evidence.channel}`
      : `${evidence.type} by ${evidence.channel}, or its digest, is no longer in the catalog`,
};

/** For `unconfirmed` and `send_again`, which have a detail and no reason. */
const DOUBTS: Record<string, string> = {
  no_receipts: 'this provider gives no receipts',
  no_witness_possible:
    'nothing can show whether this provider took it, and bulk mail is not worth a duplicate',
  provider_rejected: 'the provider refused the next attempt for good',
  receipts_behind: 'receipts were not coming in, and bulk mail is not worth a duplicate',
  receipts_up_to_date: 'receipts for later mail have come, and none for this',
  no_receipt_in_time: 'no receipt came in time, and a duplicate is better than a loss',
  idempotent: 'the provider would know a repeat',
  over_the_cap: 'the frequency cap had been reached since',
  expired: 'it expired',
  retries_exhausted: 'it ran out of retries',
};

export const isErased = ({ source_event_id }: Evidence): boolean => source_event_id === null;

export function causeOf({ reason, detail, inputs }: Decision, evidence: Evidence): string {
  if (!reason) return DOUBTS[detail ?? ''] ?? `of ${detail}`;
  if (detail === 'erased') return 'its user was erased';
  const cause = isErased(evidence) ? undefined : CAUSES[reason];
  return (
    cause?.({ detail: detail ?? '', inputs: inputs ?? {}, evidence }) ?? `of the rule "${reason}"`
  );
}

/** What the rules saw when they let it through. */
export function passes({ inputs }: Decision, { channel }: Evidence): string[] {
  if (!inputs) return [];
  return [
    inputs.preference && preference(inputs, channel),
    inputs.quiet_hours &&
      `it was outside their quiet hours, ${inputs.quiet_hours} in ${inputs.time_zone}`,
    inputs.repeat_seconds && `it was no repeat within ${span(inputs.repeat_seconds)}`,
    inputs.cap && cap(inputs),
    inputs.devices && `they have ${counted(inputs.devices, 'device')}`,
  ].filter((words) => typeof words === 'string');
}
