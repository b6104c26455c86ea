// The keys that say what a type or a digest is. Each rule in policy/rules/ adds keys of its own.

import * as v from 'valibot';
import { parseClock, parseWeekly } from '../../base/clock.ts';
import { isObject, parsedString } from '../../base/problem.ts';
import { described, shaped } from '../../base/shape.ts';
import { Template } from '../../channels/templates.ts';
import { type Data, dataProblem } from '../events/event.ts';
import type { Class } from '../notification/classes.ts';
import { CLASSES } from '../notification/classes.ts';
import { Channels } from './channel-schema.ts';
import { byLocale, Duration, EventName, KeyTemplate, Name, orOff } from './fields.ts';
import { SenderField } from './sender-field.ts';

const FormerNames = shaped(
  v.union([Name, v.array(Name)]),
  v.pipe(
    v.union([v.string(), v.array(v.string())], 'must be a name, or a list of names'),
    v.transform((names) => [names].flat()),
    v.array(Name),
  ),
);

const ClassName = shaped(
  v.picklist(CLASSES),
  parsedString(
    (text) => CLASSES.find((name) => name === text.trim().toLowerCase()),
    `must be one of ${CLASSES.join(', ')}`,
  ),
) as v.GenericSchema<Class>;

export const When = v.strictObject({
  window: described('This long after the first item, such as 30m', v.optional(Duration)),
  daily: described(
    'At this local time each day, such as "09:00"',
    v.optional(parsedString(parseClock, 'must be a time on the 24-hour clock, such as "09:00"')),
  ),
  weekly: described(
    'At this local time each week, such as "mon 08:00"',
    v.optional(parsedString(parseWeekly, 'must be a day and a time, such as "mon 08:00"')),
  ),
});

/** Held to the limits of an event's `data`. */
export const dataMap = (rule: string): v.GenericSchema<Data> =>
  v.pipe(
    v.custom<Data>(isObject, rule),
    v.rawCheck(({ dataset, addIssue }) => {
      const problem = dataset.typed ? dataProblem(dataset.value) : undefined;
      if (problem) addIssue({ message: `would be refused in an event: ${problem.detail}` });
    }),
  );

const Example = dataMap('must be a map of sample data; {} if the templates use none');

const SHARED_KEYS = {
  formerly: described(
    'Its name, or names, before it was renamed. It keeps their waiting mail and dedup keys',
    v.optional(FormerNames),
  ),
  topic: described('One of topics. Marketing and digest mail needs one', v.optional(v.string())),
  locales: described('Other channels, by language tag', v.optional(byLocale(Channels), {})),
  from: described("The sender, in place of the catalog's", v.optional(SenderField)),
  replyTo: described('Where replies go', v.optional(SenderField)),
  thread: described('A template. Mails with one value thread together', KeyTemplate),
  layout: described("In place of the catalog's layout; false for none", orOff(Template)),
  expiresAfter: described(
    'How long the mail is worth sending. Security mail must say',
    v.optional(Duration),
  ),
  retainFor: described('How long the dedup key and the evidence are kept', v.optional(Duration)),
};

export const TYPE_KEYS = {
  event: described('The event type that triggers it', EventName),
  class: described('Its priority, and the defaults of its rules', ClassName),
  example: described('Sample data, with which every template is checked', Example),
  channels: described('What it sends. Required, unless it has into', v.optional(Channels)),
  ...SHARED_KEYS,
  dedupKey: described('A template. One key, type and user make one notification', KeyTemplate),
  into: described('The digest that collects it', v.optional(v.string())),
  groupBy: described('A template. Each value gets a digest of its own', KeyTemplate),
  critical: described('Lets a transactional type have a fallback', v.optional(v.boolean())),
};

export const DIGEST_KEYS = {
  when: described(
    'When it is sent: one of window, daily and weekly',
    v.pipe(
      When,
      v.check((when) => Object.keys(when).length === 1, 'needs one of window, daily and weekly'),
      v.metadata({ minProperties: 1, maxProperties: 1 }),
    ),
  ),
  channels: described('What it sends. Templates see items, total and group', Channels),
  ...SHARED_KEYS,
};

/** The values of these keys, once they have been read. */
export type ValuesOf<Keys extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Keys, undefined>>;

/** A type or a digest. A digest has `when`, and counts as a type of the digest class. */
export type Entry = ValuesOf<typeof TYPE_KEYS> & { when?: v.InferOutput<typeof When> };

/** What a rule may need to know of the rest of the catalog. */
export interface RestOfCatalog {
  loopLimit?: number | false;
  topics: Record<string, { frequencies?: string[] }>;
  types: Record<string, unknown>;
  digests: Record<string, ValuesOf<typeof DIGEST_KEYS>>;
}
