import * as v from 'valibot';
import { parseMailbox } from '../contract/address.ts';
import { CLASSES, type Class } from '../contract/classes.ts';
import type { Data } from '../contract/event.ts';
import { isObject, parsed } from '../contract/problem.ts';
import { parseDuration } from '../contract/time.ts';
import { TimeZone } from '../contract/user.ts';

/** Keys of the catalog language that nothing obeys yet. Accepting one would promise what we do not do. */
const NotYet = v.optional(v.never('is not supported yet. Remove it: Postroom refuses a key that it would not obey'));
const notYet = <Key extends string>(...keys: Key[]): Record<Key, typeof NotYet> =>
  Object.fromEntries(keys.map((key) => [key, NotYet])) as Record<Key, typeof NotYet>;

const Name = v.pipe(v.string(), v.regex(/^[\w.-]{1,100}$/, 'must be named with up to 100 letters, digits, "_", "." or "-"'));
const Duration = parsed(
  (text) => parseDuration(text) || undefined,
  'must be a duration above zero with a unit, such as 30s, 5m, 24h or 7d',
);
const Mailbox = parsed(parseMailbox, 'must be one address, such as "Acme <no-reply@example.com>"');

// Unquoted, YAML reads {{ data.id }} as a map.
const TEMPLATE_RULE = 'must be text or { file: path }. Put quotes round text that begins with {{';
const Template = v.custom<string | { file: string }>(
  (value) => typeof value === 'string' || (isObject(value) && typeof value.file === 'string' && Object.keys(value).length === 1),
  TEMPLATE_RULE,
);

const RESERVED = ['constructor', 'prototype', '__proto__'];

const map = <S extends v.GenericSchema>(
  entry: S,
): v.GenericSchema<Record<string, v.InferInput<S>>, Record<string, v.InferOutput<S>>> =>
  v.pipe(
    v.custom<Record<string, v.InferInput<S>>>(isObject, 'must be a map from names to entries'), // Valibot's record would drop these without a word.
    v.check(
      (entries) => !RESERVED.some((name) => Object.hasOwn(entries, name)),
      `cannot have an entry named ${RESERVED.join(' or ')}`,
    ),
    v.record(Name, entry),
  );

const Email = v.pipe(
  v.strictObject({ subject: Template, text: v.optional(Template), html: v.optional(Template) }),
  v.check((email) => email.text !== undefined || email.html !== undefined, 'needs a text or an html template'),
);

const Channels = v.strictObject({ email: Email, ...notYet('inbox', 'push', 'sms', 'kakao', 'webhook') });

const TypeEntry = v.strictObject({
  event: v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(128)),
  class: parsed(
    (text) => CLASSES.find((name) => name === text.trim().toLowerCase()),
    `must be one of ${CLASSES.join(', ')}`,
  ) as v.GenericSchema<Class>,
  topic: v.optional(v.string()),
  dedupKey: v.optional(v.string('must be text. Put quotes round text that begins with {{')),
  example: v.custom<Data>(isObject, 'must be a map of sample data; {} if the templates use none'),
  channels: Channels,
  from: v.optional(Mailbox),
  replyTo: v.optional(Mailbox),
  layout: v.optional(v.union([v.literal(false), Template], `${TEMPLATE_RULE}, or false for none`)),
  retries: v.optional(v.pipe(v.array(Duration), v.maxLength(20))),
  expiresAfter: v.optional(Duration),
  retainFor: v.optional(Duration),
  ...notYet('locales', 'fallback', 'critical', 'delay', 'cancelKey', 'cancelOn', 'into', 'groupBy'),
  ...notYet('quietHours', 'frequencyCap', 'repeatWindow', 'mayFollow', 'approval', 'loopLimit'),
});

const Topic = v.strictObject({ label: v.pipe(v.string(), v.nonEmpty()), subscribedByDefault: v.boolean() });

export const CatalogSchema = v.strictObject({
  from: Mailbox,
  timeZone: v.optional(TimeZone, 'UTC'),
  layout: v.optional(Template),
  topics: v.nullish(map(Topic), {}),
  types: v.pipe(
    map(TypeEntry),
    v.check((types) => Object.keys(types).length > 0, 'needs at least one type'),
  ),
  ...notYet('events', 'digests', 'loopLimit'),
});

/** A catalog as its author writes it. */
export type CatalogDefinition = v.InferInput<typeof CatalogSchema>;
export type CheckedCatalog = v.InferOutput<typeof CatalogSchema>;
export type TypeEntry = v.InferOutput<typeof TypeEntry>;
export type Template = v.InferOutput<typeof Template>;

export const KNOWN_KEYS = [CatalogSchema, TypeEntry, Channels, Email, Topic].flatMap((schema) => Object.keys(schema.entries));
