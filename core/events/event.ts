import * as v from 'valibot';
import {
  type Checked,
  check,
  invalid,
  isObject,
  type Problem,
  parsed,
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
const MAX_DEPTH = 32;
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
  parsed(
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

const deeperThan = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((child) => deeperThan(child, levels - 1)));

export function readEvent(envelope: Envelope): Checked<Event> {
  if (!isObject(envelope.detail)) return { problem: invalid('event', 'must be an object') };
  const [deep] =
    Object.entries(envelope.detail).find(([, value]) => deeperThan(value, MAX_DEPTH)) ?? [];
  if (deep)
    return {
      problem: invalid(
        deep.slice(0, 100),
        `is nested more than ${MAX_DEPTH} levels deep`,
        'too_deep',
      ),
    };
  if (Buffer.byteLength(JSON.stringify(envelope.detail)) > MAX_EVENT_BYTES)
    return { problem: tooLarge('event', MAX_EVENT_BYTES) };

  const detail = check(Detail, envelope.detail);
  if (detail.problem) return detail;
  const { event_id, event_type, to, data, timestamp, campaign, send_at, caused_by, attachments } =
    detail.value;
  if (event_type !== undefined && event_type !== envelope['detail-type']) {
    return {
      problem: invalid('event_type', 'differs from the detail-type of the EventBridge event'),
    };
  }
  const recipients = Array.isArray(to)
    ? to.map((one, index) => readRecipient(one, data, `to[${index}]`))
    : to == null
      ? []
      : [readRecipient(to, data, 'to')];
  return {
    value: {
      id: event_id,
      timestamp: timestamp ?? undefined,
      campaign: campaign ?? undefined,
      sendAt: send_at ?? undefined,
      causedBy: caused_by ?? undefined,
      attachments: attachments?.length ? attachments : undefined,
      data,
      recipients,
    },
  };
}

/** A field of the profile that cannot be read is left out, so that it stops no message which can do without it. */
function readRecipient(
  input: unknown,
  shared: Data,
  field: string,
  unreadable: Recipient['unreadable'] = {},
): Checked<Recipient> {
  const recipient = check(Recipient, input, field);
  if (recipient.problem) {
    const name = Object.keys(PROFILE_FIELDS).find(
      (one) => recipient.problem.field === `${field}.${one}`,
    );
    if (!name) return recipient;
    return readRecipient({ ...(input as object), [name]: null }, shared, field, {
      ...unreadable,
      [name]: recipient.problem,
    });
  }
  const { data: own, ...fields } = recipient.value;
  const user = withoutNulls(fields);
  if (!user.user_id && !user.email && !user.phone)
    return {
      problem:
        unreadable.email ??
        unreadable.phone ??
        invalid(field, 'needs a user_id, an email or a phone'),
    };
  const data = { ...shared, ...own };
  if (Buffer.byteLength(JSON.stringify(data)) > MAX_DATA_BYTES)
    return { problem: tooLarge('data', MAX_DATA_BYTES) };
  return { value: { user, data, field, unreadable } };
}

/** The id under which to record an event, even one that is otherwise unreadable. */
export function eventIdOf(detail: unknown): string | undefined {
  const id = check(Id, isObject(detail) ? detail.event_id : undefined);
  return id.problem ? undefined : id.value;
}
