import { maskAddress, maskAddressesIn } from '../../base/address.ts';
import { parsePhone, phoneRule } from '../../base/phone.ts';
import { type Checked, invalid, type Problem } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import { DAY } from '../../base/time.ts';
import type { Channel } from '../../channels/specs.ts';
import { usesPhone } from '../../channels/specs.ts';
import {
  type CompiledCatalog,
  channelsOf,
  eventsIn,
  type Type,
  typeNamed,
} from '../catalog/compiled.ts';
import type { TemplateFault } from '../catalog/liquid.ts';
import { KEYS, renderKey, renderMessage, SAMPLE_USER, sampleScope } from '../catalog/render.ts';
import type { Content } from '../notification/model.ts';
import { type Envelope, type Event, eventIdOf, type Recipient, readEvent } from './event.ts';
import { LEFT_OUT } from './limits.ts';
import { inOwnTerms, mappingFor, reshape } from './mapping.ts';

/** A notification that an event asks for. The ledger decides whether it is new. */
export interface Draft {
  type: Type;
  channel: Channel;
  dedupKey: string;
  /** The key as evidence may hold it, with no address in it. */
  maskedKey: string;
  cancelKey?: string;
  content: Content;
  event: Event;
  /** Where its recipient stands in the event. */
  field: string;
}

/** An event with only problems is rejected. With drafts too, one bad recipient has not stopped the others. */
export interface Interpretation {
  /** Known even of an event that is otherwise unreadable. */
  eventId?: string;
  event?: Event;
  drafts: Draft[];
  cancellations: { type: string; key: string }[];
  /** What stopped something first, and then what was only left out. */
  problems: Problem[];
  /** The places in `to` of the recipients for whom something was stopped, or `all`. */
  failed: number[] | 'all';
}

export const isAccepted = ({ drafts, cancellations }: Interpretation): boolean =>
  drafts.length + cancellations.length > 0;

const FURTHEST_AHEAD = 366 * DAY;

/** Checks an event against the catalog. The gateway and intake both ask this, so they cannot disagree. */
export function interpretEvent(
  catalog: CompiledCatalog,
  given: Envelope,
  now: number,
): Interpretation {
  const mapping = mappingFor(catalog, given);
  const envelope = mapping ? reshape(given, mapping) : given;
  const interpretation =
    mapping?.sources?.includes(String(given.source)) === false
      ? reject(invalid('source', `is not one that events.${mapping.event} lists`))
      : interpretShaped(catalog, envelope, now);
  const problems = interpretation.problems.map((problem) =>
    mapping ? inOwnTerms(problem, mapping) : problem,
  );
  // A mapped event has one recipient, and its own `to` may be anything.
  const failed = mapping && interpretation.failed.length > 0 ? 'all' : interpretation.failed;
  return { ...interpretation, eventId: eventIdOf(envelope.detail), problems, failed };
}

const distinct = <T>(all: T[]): T[] => [
  ...new Map(all.map((one) => [JSON.stringify(one), one])).values(),
];

const reject = (problem: Problem): Interpretation => ({
  drafts: [],
  cancellations: [],
  problems: [problem],
  failed: 'all',
});

function interpretShaped(
  catalog: CompiledCatalog,
  envelope: Envelope,
  now: number,
): Interpretation {
  const name = envelope['detail-type'];
  const triggered = catalog.types.filter((type) => type.event === name && !type.when);
  const cancelled = catalog.types.filter((type) => type.cancelOn?.includes(name));
  if (triggered.length + cancelled.length === 0) {
    return reject(
      invalid(
        'event_type',
        `is not an event in the catalog.${suggestion(name, eventsIn(catalog))}`,
        'unknown_event_type',
      ),
    );
  }
  const read = readEvent(envelope);
  if (read.problem) return reject(read.problem);
  const event = read.value;
  if (triggered.length > 0 && event.recipients.length === 0)
    return reject(invalid('to', 'is required'));
  if (Number(event.sendAt) > now + FURTHEST_AHEAD)
    return reject(invalid('send_at', 'must be within a year'));
  if (event.attachments && !catalog.hasAttachments)
    return reject(invalid('attachments', "needs the construct's attachmentsBucket"));
  if (event.attachments && !triggered.some((type) => type.channels.email && !type.into))
    return reject(invalid('attachments', 'needs a type that sends email, and never into a digest'));

  const age = now - (event.timestamp ?? Date.parse(envelope.time));
  const forRecipient = (read: Checked<Recipient>): Results => {
    if (read.problem) return { drafts: [read], cancellations: [] };
    return {
      drafts: triggered.flatMap((type) =>
        channelsOf(type).map((channel) => draft(catalog, type, channel, event, read.value, age)),
      ),
      cancellations: cancelled.map((type) => cancellation(type, event, read.value)),
    };
  };
  const byRecipient = event.recipients.map(forRecipient);
  const recipients = values(event.recipients);
  const nobody = { user: {}, data: event.data, field: 'to' };
  const unaddressed =
    recipients.length > 0 ? [] : cancelled.map((type) => cancellation(type, event, nobody));
  const drafts = byRecipient.flatMap((results) => results.drafts);
  const cancellations = [
    ...byRecipient.flatMap((results) => results.cancellations),
    ...unaddressed,
  ];

  const stopping = problemsIn([...drafts, ...cancellations]);
  const unreadable = recipients.flatMap((recipient) => Object.values(recipient.unreadable ?? {}));
  const leftOut = [
    ...unreadable.filter((problem) => !stopping.includes(problem)).map(onlyLeftOut),
    ...attachmentsLeftOut(event, triggered),
  ];
  const failed = byRecipient.flatMap((results, place) =>
    problemsIn(Object.values(results).flat()).length > 0 ? place : [],
  );
  return {
    event,
    drafts: values(drafts),
    cancellations: distinct(values(cancellations)),
    problems: distinct([...stopping, ...leftOut]),
    failed: problemsIn(unaddressed).length > 0 ? 'all' : failed,
  };
}

type Results = {
  drafts: Checked<Draft>[];
  cancellations: Checked<Interpretation['cancellations'][number]>[];
};

const values = <T>(results: Checked<T>[]): T[] =>
  results.flatMap((result) => (result.problem ? [] : [result.value]));
const problemsIn = (results: Checked<unknown>[]): Problem[] =>
  results.flatMap((result) => result.problem ?? []);

const onlyLeftOut = (problem: Problem): Problem => ({
  ...problem,
  code: LEFT_OUT,
  detail: `${problem.detail}. It was left out`,
});

const attachmentsLeftOut = ({ attachments }: Event, triggered: Type[]): Problem[] =>
  triggered
    .filter((type) => attachments && type.into)
    .map(({ name, into }) =>
      invalid(
        'attachments',
        `were left out of ${name}, since the digest ${into} carries none`,
        LEFT_OUT,
      ),
    );

const refusal = (
  type: Type,
  part: string,
  fault: TemplateFault,
  code: string,
  where: string,
): { problem: Problem } => ({
  problem: {
    status: 422,
    code,
    field: fault.missing ?? 'data',
    detail: `The ${part} of ${type.name} ${fault.cause}${where === 'to' ? '' : ` (for ${where})`}`,
  },
});

function cancellation(
  type: Type,
  event: Event,
  { user, data, field }: Recipient,
): Checked<Interpretation['cancellations'][number]> {
  const key = renderKey(type.cancelKey ?? '', { user, data }, event.id);
  return key.fault
    ? refusal(type, 'cancelKey', key.fault, 'invalid_key', field)
    : { value: { type: type.name, key: key.text } };
}

function draft(
  catalog: CompiledCatalog,
  type: Type,
  channel: Channel,
  event: Event,
  { user, data, field, unreadable = {} }: Recipient,
  age: number,
): Checked<Draft> {
  if (age >= type.retainFor) {
    return {
      problem: invalid(
        'timestamp',
        `is older than ${type.name} is retained, so a repeat could not be recognised`,
        'too_old',
      ),
    };
  }
  const reached = [channel, ...(type.digestChannels?.[channel] ?? [])];
  // The profile's address must not stand in for one that was meant and could not be read.
  const badAddress =
    (reached.includes('email') && unreadable.email) ||
    (reached.some(usesPhone) && unreadable.phone);
  if (badAddress) return { problem: badAddress };
  const keys: Partial<Record<(typeof KEYS)[number], string>> = {};
  for (const part of KEYS) {
    const key =
      type[part] === undefined ? undefined : renderKey(type[part], { user, data }, event.id);
    if (key?.fault) return refusal(type, part, key.fault, 'invalid_key', field);
    keys[part] = key?.text;
  }
  // A number is read only where it is needed, so that an odd one stops no mail.
  const needsPhone = user.phone && reached.some(usesPhone);
  const phone = needsPhone ? parsePhone(user.phone ?? '', catalog.country) : user.phone;
  if (needsPhone && !phone)
    return { problem: invalid(`${field}.phone`, phoneRule(catalog.country)) };
  const attachments = channel === 'email' && !type.into ? event.attachments : undefined;
  const content = {
    user: phone ? { ...user, phone } : user,
    data,
    group: keys.groupBy,
    attachments,
  };

  // Its digest is tried too, so that one bad item cannot fail a message that holds many.
  const digest = typeNamed(catalog, type.into);
  for (const [sent, on] of [
    [type, channel] as const,
    ...(type.digestChannels?.[channel] ?? []).map((fed) => [digest ?? type, fed] as const),
  ]) {
    // Only a user_id can bring a profile, so without one the inline fields are all there will be.
    const scope = sampleScope(sent, on, type.name, {
      ...content,
      user: user.user_id ? { ...SAMPLE_USER, ...user } : user,
    });
    const { fault } = renderMessage(sent, on, scope, 'UTC');
    const part = on === 'email' ? fault?.part : `${on} ${fault?.part}`;
    const needed = Object.entries(unreadable).find(([name]) => fault?.missing === `user.${name}`);
    if (needed) return { problem: needed[1] };
    if (fault)
      return refusal(
        sent,
        `${part}`,
        fault,
        fault.missing ? 'missing_variable' : 'render_error',
        field,
      );
  }
  const { dedupKey = event.id } = keys;
  const maskedKey = keys.dedupKey ? masked(dedupKey, user.phone) : dedupKey;
  return {
    value: { type, channel, dedupKey, maskedKey, cancelKey: keys.cancelKey, content, event, field },
  };
}

/** A phone number as it was typed could not be told from an order's number, so the recipient's own is looked for. */
const masked = (key: string, phone?: string): string =>
  maskAddressesIn(phone ? key.replaceAll(phone, maskAddress(phone)) : key);
