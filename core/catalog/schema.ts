import * as v from 'valibot';
import { parseMailbox } from '../../base/address.ts';
import { DailyWindow, parseClock, parseWeekly } from '../../base/clock.ts';
import { isCountry } from '../../base/phone.ts';
import { isObject, parsed } from '../../base/problem.ts';
import { described, shaped } from '../../base/shape.ts';
import { parseDuration } from '../../base/time.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import { Template } from '../../channels/templates.ts';
import type { Data } from '../events/event.ts';
import { CLASSES, type Class } from '../notification/classes.ts';
import { Locale, TimeZone } from '../people/user.ts';
import { Channels } from './channel-schema.ts';
import { EventEntry, ToPaths } from './mapping-schema.ts';

const Name = v.pipe(
  v.string(),
  v.regex(/^[\w.-]{1,100}$/, 'must be named with up to 100 letters, digits, "_", "." or "-"'),
);
const Duration = shaped(
  v.pipe(v.string(), v.regex(/^\s*[\d.]+ *[A-Za-z]+\s*$/)),
  parsed(
    (text) => parseDuration(text) || undefined,
    'must be a duration above zero with a unit, such as 30s, 5m, 24h or 7d',
  ),
);
const Mailbox = parsed(parseMailbox, 'must be one address, such as "Acme <no-reply@example.com>"');

const RESERVED = ['constructor', 'prototype', '__proto__'];

const map = <S extends v.GenericSchema>(
  entry: S,
  key: v.GenericSchema<string> = Name,
): v.GenericSchema<Record<string, v.InferInput<S>>, Record<string, v.InferOutput<S>>> =>
  shaped(
    v.record(key, entry),
    v.pipe(
      v.custom<Record<string, v.InferInput<S>>>(isObject, 'must be a map from names to entries'), // Valibot's record would drop these without a word.
      v.check(
        (entries) => !RESERVED.some((name) => Object.hasOwn(entries, name)),
        `cannot have an entry named ${RESERVED.join(' or ')}`,
      ),
      v.record(key, entry),
    ),
  );

/** `false` turns a class's default off. */
const orOff = <S extends v.GenericSchema>(
  schema: S,
): v.GenericSchema<v.InferInput<S> | false | undefined, v.InferOutput<S> | false | undefined> &
  v.OptionalSchema<v.GenericSchema, undefined> =>
  v.optional(
    shaped(
      v.union([schema, v.literal(false)]),
      v.lazy((input) => (input === false ? v.literal(false) : schema)),
    ),
  ) as never;

const Count = v.pipe(
  v.number(),
  v.check(
    (n) => Number.isInteger(n) && n >= 1 && n <= 1000,
    'must be a whole number from 1 to 1000',
  ),
  v.metadata({ type: 'integer', minimum: 1, maximum: 1000 }),
);
const EventName = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty(),
  v.maxLength(128),
  v.excludes('*', 'must be one name; there are no wildcards'),
  v.metadata({ pattern: '^[^*]*$' }),
);
const Key = v.optional(v.string('must be text. Put quotes round text that begins with {{'));
const byLocale = <S extends v.GenericSchema>(
  entry: S,
): v.GenericSchema<Record<string, v.InferInput<S>>, Record<string, v.InferOutput<S>>> =>
  shaped(
    v.record(Locale, entry),
    v.pipe(
      v.custom<Record<string, v.InferInput<S>>>(
        isObject,
        'must be a map from language tags to entries',
      ),
      v.record(Locale, entry),
    ),
  );

const Cap = v.strictObject({
  limit: described('How many may be sent', Count),
  per: described('In how long, such as 24h', Duration),
});

const Fallback = v.strictObject({
  channel: described('The channel that stands by', v.picklist(CHANNELS)),
  after: described('How long the others get, such as 2m', Duration),
});

/** What a type and a digest have in common. */
const SENDING = {
  formerly: described(
    'Its name, or names, before it was renamed. It keeps their waiting mail and dedup keys',
    v.optional(
      shaped(
        v.union([Name, v.array(Name)]),
        v.pipe(
          v.union([v.string(), v.array(v.string())], 'must be a name, or a list of names'),
          v.transform((names) => [names].flat()),
          v.array(Name),
        ),
      ),
    ),
  ),
  topic: described('One of topics. Marketing and digest mail needs one', v.optional(v.string())),
  locales: described('Other channels, by language tag', v.optional(byLocale(Channels), {})),
  from: described("The sender, in place of the catalog's", v.optional(Mailbox)),
  replyTo: described('Where replies go', v.optional(Mailbox)),
  layout: described("In place of the catalog's layout; false for none", orOff(Template)),
  retries: described(
    'The wait before each further attempt',
    v.optional(v.pipe(v.array(Duration), v.maxLength(20))),
  ),
  expiresAfter: described(
    'How long the mail is worth sending. Security mail must say',
    v.optional(Duration),
  ),
  retainFor: described('How long the dedup key and the evidence are kept', v.optional(Duration)),
  quietHours: described(
    'Local hours in which it waits, such as "22:00-08:00"; or false',
    orOff(DailyWindow),
  ),
  loopLimit: described("In place of the catalog's loopLimit; or false", orOff(Count)),
};

const TypeEntry = v.strictObject({
  event: described('The event type that triggers it', EventName),
  class: described(
    'Its priority, and the defaults of its rules',
    shaped(
      v.picklist(CLASSES),
      parsed(
        (text) => CLASSES.find((name) => name === text.trim().toLowerCase()),
        `must be one of ${CLASSES.join(', ')}`,
      ),
    ) as v.GenericSchema<Class>,
  ),
  example: described(
    'Sample data, with which every template is checked',
    v.custom<Data>(isObject, 'must be a map of sample data; {} if the templates use none'),
  ),
  channels: described('What it sends. Required, unless it has into', v.optional(Channels)),
  ...SENDING,
  dedupKey: described('A template. One key, type and user make one notification', Key),
  frequencyCap: described('How much a user may be sent in a period; or false', orOff(Cap)),
  repeatWindow: described(
    'How long before a user may get this type again; or false',
    orOff(Duration),
  ),
  delay: described('How long after the event to send', v.optional(Duration)),
  cancelKey: described('A template for the key by which waiting mail is cancelled', Key),
  cancelOn: described(
    'Event types that cancel waiting mail with the same cancelKey',
    v.optional(v.array(EventName), []),
  ),
  into: described('The digest that collects it', v.optional(v.string())),
  groupBy: described('A template. Each value gets a digest of its own', Key),
  mayFollow: described(
    'Types whose mail may lead to this one, for the loop guard',
    v.optional(v.array(v.string()), []),
  ),
  approval: described(
    'Holds each notification until an operator approves it',
    v.optional(v.literal('required')),
  ),
  fallback: described(
    'One of channels, used only if the others have not arrived in time',
    v.optional(Fallback),
  ),
  critical: described('Lets a transactional type have a fallback', v.optional(v.boolean())),
});

const When = v.strictObject({
  window: described('This long after the first item, such as 30m', v.optional(Duration)),
  daily: described(
    'At this local time each day, such as "09:00"',
    v.optional(parsed(parseClock, 'must be a time on the 24-hour clock, such as "09:00"')),
  ),
  weekly: described(
    'At this local time each week, such as "mon 08:00"',
    v.optional(parsed(parseWeekly, 'must be a day and a time, such as "mon 08:00"')),
  ),
});

const DigestEntry = v.strictObject({
  when: described(
    'When it is sent: one of window, daily and weekly',
    v.pipe(
      When,
      v.check((when) => Object.keys(when).length === 1, 'needs one of window, daily and weekly'),
      v.metadata({ minProperties: 1, maxProperties: 1 }),
    ),
  ),
  channels: described('What it sends. Templates see items, total and group', Channels),
  ...SENDING,
});

const Label = v.pipe(v.string(), v.nonEmpty());
const Topic = v.strictObject({
  label: described('What users see on the preference page', Label),
  subscribedByDefault: described('Whether users who have not chosen get it', v.boolean()),
  locales: described(
    'Other labels, by language tag',
    v.optional(
      byLocale(v.strictObject({ label: described('The label in this language', Label) })),
      {},
    ),
  ),
});

export const CatalogSchema = v.strictObject({
  $schema: described('For editors. Postroom ignores it', v.optional(v.string())),
  from: described('The sender, with or without a display name', Mailbox),
  timeZone: described('The IANA zone of users who have none', v.optional(TimeZone, 'UTC')),
  country: described(
    'Where phone numbers with no country code are, such as KR',
    v.optional(
      parsed(
        (text) => [text.trim().toUpperCase()].find(isCountry),
        'must be a two-letter country code, such as KR or GB',
      ),
    ),
  ),
  layout: described('A template that wraps every HTML body', v.optional(Template)),
  loopLimit: described(
    'How often a type may go to one user in an hour before it is held; or false. Default: 20 with the same data',
    orOff(Count),
  ),
  topics: described('What users can opt in to or out of, by name', v.nullish(map(Topic), {})),
  types: described(
    'What each event sends, by name',
    v.pipe(
      map(TypeEntry),
      v.check((types) => Object.keys(types).length > 0, 'needs at least one type'),
    ),
  ),
  digests: described(
    'Mail that collects several notifications, by name',
    v.nullish(map(DigestEntry), {}),
  ),
  events: described(
    'How to read events that exist already, by detail-type',
    v.nullish(map(EventEntry, EventName), {}),
  ),
});

/** A catalog as its author writes it. */
export type CatalogDefinition = v.InferInput<typeof CatalogSchema>;
export type CheckedCatalog = v.InferOutput<typeof CatalogSchema>;
/** A type, or a digest with what it implies filled in. */
export type Entry = v.InferOutput<typeof TypeEntry> &
  Partial<Pick<v.InferOutput<typeof DigestEntry>, 'when'>>;

export const KNOWN_KEYS = [
  CatalogSchema,
  TypeEntry,
  DigestEntry,
  When,
  Cap,
  Fallback,
  Topic,
  EventEntry,
  ToPaths,
  Channels,
  ...CHANNELS.map((channel) => channelSpec(channel).templates),
].flatMap((schema) => Object.keys(schema.entries));
