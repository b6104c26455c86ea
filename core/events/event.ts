// The shape of an event, and how one is read. interpret.ts then checks it against the catalog.

import * as v from 'valibot';
import {
  type Checked,
  check,
  invalid,
  isObject,
  type Problem,
  parsedString,
} from '../../base/problem.ts';
import { parseInstant } from '../../base/time.ts';
import {
  clearable,
  Id,
  PROFILE_FIELDS,
  type Profile,
  type User,
  withoutNulls,
} from '../people/user.ts';
import { AttachmentReference, MAX_ATTACHMENTS } from './attachment.ts';
import { MAX_EVENT_BYTES } from './limits.ts';

export const MAX_DATA_BYTES = 32 * 1024;
export const MAX_DEPTH = 32;
export const MAX_RECIPIENTS = 100;

/** Postroom's own events carry this source, and intake never accepts them. */
export const OWN_SOURCE = 'postroom';

/** What the events queues hold: EventBridge's envelope, which the gateway imitates. */
export interface Envelope {
  'detail-type': string;
  /** Only an event from the bus has one. */
  source?: string;
  time: string;
  detail: unknown;
}

export const isEnvelope = (value: unknown): value is Envelope & { id?: string } =>
  isObject(value) &&
  typeof value['detail-type'] === 'string' &&
  !Number.isNaN(Date.parse(String(value.time)));

export type Data = Record<string, unknown>;

const Data = v.nullish(v.custom<Data>(isObject, 'must be an object'), () => ({}));

const Instant = v.nullish(
  parsedString(
    parseInstant,
    'must be a real date and time in ISO 8601, with an offset, such as 2027-03-01T12:00:00Z',
  ),
);

export const Detail = v.strictObject({
  event_id: Id,
  event_type: v.optional(v.string()),
  to: v.optional(
    v.pipe(
      v.unknown(),
      v.check((to) => !Array.isArray(to) || to.length > 0, 'must name at least one recipient'),
      v.check(
        (to) => !Array.isArray(to) || to.length <= MAX_RECIPIENTS,
        `must name at most ${MAX_RECIPIENTS} recipients`,
      ),
    ),
  ),
  data: Data,
  timestamp: Instant,
  campaign: v.nullish(Id),
  send_at: Instant,
  caused_by: v.nullish(v.pipe(v.string(), v.regex(/^\S{1,100}$/, 'must be a notification_id'))),
  attachments: v.nullish(v.pipe(v.array(AttachmentReference), v.maxLength(MAX_ATTACHMENTS))),
});

export const Recipient = v.strictObject({
  user_id: v.optional(clearable(Id)),
  ...PROFILE_FIELDS,
  data: Data,
});

export interface Recipient {
  user: User;
  /** The event's data, overlaid with the recipient's own. */
  data: Data;
  /** Where it stands in the event: `to` or `to[3]`. */
  field: string;
  /** Why each field that was left out could not be read. */
  unreadable?: Partial<Record<keyof Profile, Problem>>;
}

export interface Event {
  id: string;
  timestamp?: number;
  campaign?: string;
  sendAt?: number;
  causedBy?: string;
  attachments?: AttachmentReference[];
  data: Data;
  /** Empty if the event has no `to`, which only one that cancels may omit. */
  recipients: Checked<Recipient>[];
}

export const tooLarge = (field: string, bytes: number): Problem => ({
  ...invalid(field, `is larger than ${bytes / 1024} KB`, 'too_large'),
  status: 413,
});

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  return Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

function depthProblem(fields: Data): Problem | undefined {
  const tooDeep = Object.keys(fields).find((field) => isDeeperThan(fields[field], MAX_DEPTH));
  if (tooDeep === undefined) return undefined;
  const cause = `is nested more than ${MAX_DEPTH} levels deep`;
  return invalid(tooDeep.slice(0, 100), cause, 'too_deep');
}

const sizeProblem = (detail: Data): Problem | undefined =>
  bytesOf(detail) > MAX_EVENT_BYTES ? tooLarge('event', MAX_EVENT_BYTES) : undefined;

const dataSizeProblem = (data: Data): Problem | undefined =>
  bytesOf(data) > MAX_DATA_BYTES ? tooLarge('data', MAX_DATA_BYTES) : undefined;

/** Why no event could carry this `data`, if none could. */
export const dataProblem = (data: Data): Problem | undefined =>
  depthProblem({ data }) ?? dataSizeProblem(data);

export function readEvent(envelope: Envelope): Checked<Event> {
  if (!isObject(envelope.detail)) return { problem: invalid('event', 'must be an object') };
  const problem = depthProblem(envelope.detail) ?? sizeProblem(envelope.detail);
  if (problem) return { problem };

  const detail = check(Detail, envelope.detail);
  if (detail.problem) return detail;
  const { event_id, event_type, to, data, timestamp, campaign, send_at, caused_by, attachments } =
    detail.value;
  if (event_type !== undefined && event_type !== envelope['detail-type']) {
    const cause = 'differs from the detail-type of the EventBridge event';
    return { problem: invalid('event_type', cause) };
  }
  return {
    value: {
      id: event_id,
      timestamp: timestamp ?? undefined,
      campaign: campaign ?? undefined,
      sendAt: send_at ?? undefined,
      causedBy: caused_by ?? undefined,
      attachments: attachments?.length ? attachments : undefined,
      data,
      recipients: readRecipients(to, data),
    },
  };
}

function readRecipients(to: unknown, eventData: Data): Checked<Recipient>[] {
  if (to === undefined || to === null) return [];
  if (!Array.isArray(to)) return [readRecipient(to, eventData, 'to')];
  return to.map((one, index) => readRecipient(one, eventData, `to[${index}]`));
}

/**
 * A field of the profile that cannot be read is left out, so that it stops no message that can do
 * without it. `unreadable` has those that have been left out so far.
 */
function readRecipient(
  input: unknown,
  eventData: Data,
  field: string,
  unreadable: Recipient['unreadable'] = {},
): Checked<Recipient> {
  const recipient = check(Recipient, input, field);
  if (recipient.problem) {
    const { problem } = recipient;
    const badName = Object.keys(PROFILE_FIELDS).find(
      (name) => problem.field === `${field}.${name}`,
    );
    if (!badName) return { problem };
    const withoutIt = { ...(input as object), [badName]: null };
    return readRecipient(withoutIt, eventData, field, { ...unreadable, [badName]: problem });
  }

  const { data: ownData, ...fields } = recipient.value;
  const user = withoutNulls(fields);
  if (!user.user_id && !user.email && !user.phone) {
    const badAddress = unreadable.email ?? unreadable.phone;
    return { problem: badAddress ?? invalid(field, 'needs a user_id, an email or a phone') };
  }
  const data = { ...eventData, ...ownData };
  const problem = dataSizeProblem(data);
  return problem ? { problem } : { value: { user, data, field, unreadable } };
}

/** The id under which to record an event, even one that is otherwise unreadable. */
export function eventIdOf(detail: unknown): string | undefined {
  const id = check(Id, isObject(detail) ? detail.event_id : undefined);
  return id.problem ? undefined : id.value;
}
