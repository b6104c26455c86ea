// What an event asks of one type, for one recipient: a notification, or a cancellation.

import { maskAddress, maskAddressesIn } from '../../base/address.ts';
import { parsePhone, phoneRule } from '../../base/phone.ts';
import { type Checked, invalid, type Problem } from '../../base/problem.ts';
import type { Channel } from '../../channels/specs.ts';
import { usesPhone } from '../../channels/specs.ts';
import { type CompiledCatalog, digestsFor, type Type, typeNamed } from '../catalog/compiled.ts';
import type { Content } from '../notification/model.ts';
import type { User } from '../people/user.ts';
import type { TemplateFault } from '../writing/fault.ts';
import { KEYS, renderKey } from '../writing/keys.ts';
import { renderMessage } from '../writing/message.ts';
import { SAMPLE_USER, sampleScope } from '../writing/samples.ts';
import { newDeadline, SECONDS_TO_RENDER } from '../writing/settings.ts';
import type { Event, Recipient } from './event.ts';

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
  /** For a member of a list: the list that they were found on, and then the event's others. */
  lists?: string[];
}

/** Cancels the notifications of a type that wait with this `cancelKey`. */
export interface Cancellation {
  type: string;
  key: string;
}

interface DraftRequest {
  type: Type;
  channel: Channel;
  event: Event;
  recipient: Recipient;
  /** How long ago the event happened. */
  age: number;
  /** For all the event's templates together. */
  deadline: number;
}

export function cancellationFor(
  type: Type,
  event: Event,
  { user, data, field }: Recipient,
  deadline: number,
): Checked<Cancellation> {
  const key = renderKey(type.cancelKey ?? '', { user, data }, event.id, deadline);
  if (!key.fault) return { value: { type: type.name, key: key.text } };
  return { problem: templateProblem('invalid_key', `cancelKey of ${type.name}`, key.fault, field) };
}

export function draftFor(catalog: CompiledCatalog, request: DraftRequest): Checked<Draft> {
  const { type, channel, event, recipient, age } = request;
  const { user, data, field, unreadable = {} } = recipient;
  if (age >= type.retainFor) {
    const cause = `is older than ${type.name} is retained, so a repeat could not be recognised`;
    return { problem: invalid('timestamp', cause, 'too_old') };
  }

  if (recipient.list !== undefined && type.class === 'security') {
    const cause = `is refused by ${type.name}: security mail goes only to those who are named`;
    return { problem: invalid(`${field}.list`, cause) };
  }

  // The profile's address must not stand in for one that was meant and could not be read.
  const channels = [channel, ...(type.digestChannels?.[channel] ?? [])];
  const needsPhone = channels.some(usesPhone);
  if (channels.includes('email') && unreadable.email) return { problem: unreadable.email };
  if (needsPhone && unreadable.phone) return { problem: unreadable.phone };

  const keys = renderKeys(request);
  if (keys.problem) return keys;

  const content: Content = {
    user,
    data,
    group: keys.value.groupBy,
    attachments: channel === 'email' && !type.into ? event.attachments : undefined,
  };
  // A number is read only where it is needed, so that an odd one stops no mail.
  if (needsPhone && user.phone) {
    const phone = parsePhone(user.phone, catalog.country);
    if (!phone) return { problem: invalid(`${field}.phone`, phoneRule(catalog.country)) };
    content.user = { ...user, phone };
  }

  const problem = tryTemplates(catalog, request, content);
  if (problem) return { problem };

  return {
    value: { type, channel, ...keysOfDraft(keys.value, event, user), content, event, field },
  };
}

/** One member's draft, from the list's. Its templates were tried then, with the same data. */
export function draftForMember(ofList: Draft, userId: string, lists: string[]): Checked<Draft> {
  const { type, event, field, content } = ofList;
  const user = { user_id: userId };
  const recipient = { user, data: content.data, field };
  const keys = renderKeys({ type, event, recipient, deadline: newDeadline() });
  if (keys.problem) return keys;
  const ownContent = { ...content, user, group: keys.value.groupBy };
  return {
    value: { ...ofList, ...keysOfDraft(keys.value, event, user), content: ownContent, lists },
  };
}

type Keys = Partial<Record<(typeof KEYS)[number], string>>;

function keysOfDraft(
  { dedupKey, cancelKey }: Keys,
  event: Event,
  user: User,
): Pick<Draft, 'dedupKey' | 'maskedKey' | 'cancelKey'> {
  if (dedupKey === undefined) return { dedupKey: event.id, maskedKey: event.id, cancelKey };
  return { dedupKey, maskedKey: masked(dedupKey, user.phone), cancelKey };
}

function renderKeys(request: Omit<DraftRequest, 'channel' | 'age'>): Checked<Keys> {
  const { type, event, recipient, deadline } = request;
  const { user, data, field } = recipient;
  const keys: Keys = {};
  for (const name of KEYS) {
    const template = type[name];
    if (template === undefined) continue;
    const key = renderKey(template, { user, data }, event.id, deadline);
    if (key.fault) {
      return {
        problem: templateProblem('invalid_key', `${name} of ${type.name}`, key.fault, field),
      };
    }
    keys[name] = key.text;
  }
  return { value: keys };
}

/** Renders the message once, so that an event whose data would not do is refused at once. */
function tryTemplates(
  catalog: CompiledCatalog,
  { type, channel, event, recipient, deadline }: DraftRequest,
  content: Content,
): Problem | undefined {
  // Only a user_id can bring a profile, so without one the inline fields are all there will be.
  const profile = recipient.user.user_id ? { ...SAMPLE_USER, locale: catalog.locale } : {};
  const sample = { ...content, type: type.name, user: { ...profile, ...recipient.user } };

  // The tenant's record is read only at send time, so the catalog's stands in for it.
  const tenant = event.tenant === undefined ? undefined : { id: event.tenant };

  // Its digests are tried too, so that one bad item cannot fail a message that holds many.
  const ofDigests = digestsFor(type, channel).flatMap(({ name, channels }) =>
    channels.map((on) => ({ type: typeNamed(catalog, name) ?? type, channel: on })),
  );
  for (const message of [{ type, channel }, ...ofDigests]) {
    const scope = { ...sampleScope(message.type, message.channel, [sample]), tenant };
    const { fault } = renderMessage(catalog, { ...message, scope }, deadline);
    if (!fault) continue;

    // If the template lacks a field that was given and could not be read, that is the real cause.
    for (const [name, problem] of Object.entries(recipient.unreadable ?? {})) {
      if (fault.missing === `user.${name}`) return problem;
    }
    const code = fault.missing ? 'missing_variable' : 'render_error';
    const part = message.channel === 'email' ? fault.part : `${message.channel} ${fault.part}`;
    return templateProblem(code, `${part} of ${message.type.name}`, fault, recipient.field);
  }
  return undefined;
}

export const TOO_SLOW: Problem = {
  status: 422,
  code: 'render_error',
  field: 'data',
  detail:
    `The event's messages take more than ${SECONDS_TO_RENDER} seconds to render. ` +
    'Name fewer recipients in one event, or shorten the loops of its templates',
};

/** `template` is in words, such as "subject of order_paid". */
function templateProblem(
  code: string,
  template: string,
  fault: TemplateFault,
  recipientField: string,
): Problem {
  if (fault.isTooSlow) return TOO_SLOW;
  const forWhom = recipientField === 'to' ? '' : ` (for ${recipientField})`;
  const detail = `The ${template} ${fault.cause}${forWhom}`;
  return { status: 422, code, field: fault.missing ?? 'data', detail };
}

/**
 * A phone number as someone typed it cannot be told from an order's number, so the recipient's own
 * is looked for.
 */
const masked = (key: string, phone?: string): string =>
  maskAddressesIn(phone ? key.replaceAll(phone, maskAddress(phone)) : key);
