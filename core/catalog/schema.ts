import * as v from 'valibot';
import { isCountry } from '../../base/phone.ts';
import { parsedString } from '../../base/problem.ts';
import { described } from '../../base/shape.ts';
import { Template } from '../../channels/templates.ts';
import { TenantName } from '../people/tenant.ts';
import { Locale, TimeZone } from '../people/user.ts';
import { RULE_KEYS, RULE_KEYS_OF_DIGESTS } from '../policy/rules.ts';
import { DIGEST_KEYS, dataMap, TYPE_KEYS } from './entry.ts';
import { byLocale, Count, EventName, mapOf, Name, orOff } from './fields.ts';
import { EventEntry } from './mapping-schema.ts';
import { SenderField } from './sender-field.ts';

const TypeEntry = v.strictObject({ ...TYPE_KEYS, ...RULE_KEYS });
const DigestEntry = v.strictObject({ ...DIGEST_KEYS, ...RULE_KEYS_OF_DIGESTS });

const Label = v.pipe(v.string(), v.nonEmpty());
const Topic = v.strictObject({
  label: described('What users see on the preference page', Label),
  subscribedByDefault: described('Whether users who have not chosen get it', v.boolean()),
  frequencies: described(
    "What users can choose from: instant, and the names of the topic's digests. " +
      'The first is the default',
    v.optional(v.pipe(v.array(Name, 'must be a list, such as [instant, daily]'), v.nonEmpty())),
  ),
  locales: described(
    'Other labels, by language tag',
    v.optional(
      byLocale(v.strictObject({ label: described('The label in this language', Label) })),
      {},
    ),
  ),
});

const UsualTenant = v.strictObject({
  name: described('What templates see as tenant.name', v.optional(TenantName)),
  data: described(
    "What templates see as tenant.data. A tenant's own is laid over it, key by key",
    v.optional(dataMap('must be a map')),
  ),
});

function parseCountry(text: string): string | undefined {
  const code = text.trim().toUpperCase();
  return isCountry(code) ? code : undefined;
}

const Country = parsedString(parseCountry, 'must be a two-letter country code, such as KR or GB');

const MessageFiles = v.pipe(
  v.string(),
  v.regex(
    /^[^{}*]*\{locale\}[^{}*]*\.json$/,
    'must be a path to JSON files with {locale} in it once, such as messages/{locale}.json',
  ),
);

const Folder = v.pipe(v.string(), v.nonEmpty());

export const CatalogSchema = v.strictObject({
  $schema: described('For editors. Postroom ignores it', v.optional(v.string())),
  from: described('The sender, with or without a display name', SenderField),
  timeZone: described('The IANA zone of users who have none', v.optional(TimeZone, 'UTC')),
  country: described(
    'Where phone numbers with no country code are, such as KR',
    v.optional(Country),
  ),
  locale: described('The language of the templates outside locales', v.optional(Locale, 'en')),
  messages: described(
    'The translation files, such as messages/{locale}.json',
    v.optional(MessageFiles),
  ),
  partials: described('The folder of the templates that render names', v.optional(Folder)),
  layout: described('A template that wraps every HTML body', v.optional(Template)),
  loopLimit: described(
    'How often a type may go to one user in an hour before it is held; or false. ' +
      'Default: 20 with the same data',
    orOff(Count),
  ),
  tenant: described(
    'The name and data of a tenant that has none of its own, and the example for templates',
    v.optional(UsualTenant),
  ),
  topics: described('What users can opt in to or out of, by name', v.nullish(mapOf(Topic), {})),
  types: described(
    'What each event sends, by name',
    v.pipe(
      mapOf(TypeEntry),
      v.check((types) => Object.keys(types).length > 0, 'needs at least one type'),
    ),
  ),
  digests: described(
    'Mail that collects several notifications, by name',
    v.nullish(mapOf(DigestEntry), {}),
  ),
  events: described(
    'How to read events that exist already, by detail-type',
    v.nullish(mapOf(EventEntry, EventName), {}),
  ),
});

/** A catalog as its author writes it. */
export type CatalogDefinition = v.InferInput<typeof CatalogSchema>;
export type CheckedCatalog = v.InferOutput<typeof CatalogSchema>;
