import * as v from 'valibot';
import { bareAddress } from '../../base/address.ts';
import { parsedString } from '../../base/problem.ts';
import { shaped } from '../../base/shape.ts';
import { parseTimeZone } from '../../base/time-zone.ts';

const ID_RULE = 'must be text of 1 to 255 characters, or a whole number below 2^53';

function isId(id: unknown): boolean {
  if (typeof id !== 'string') return Number.isSafeInteger(id);
  return id.trim() !== '' && id.length <= 255 && id.isWellFormed();
}

/** `42` and `"42"` are one id. */
export const Id = shaped(
  v.union([
    v.pipe(v.string(), v.regex(/\S/), v.maxLength(255)),
    v.pipe(v.number(), v.safeInteger()),
  ]),
  v.pipe(v.custom<string | number>(isId, ID_RULE), v.transform(String)),
);

const MAX_LOCALE_LENGTH = 35;

export function parseLocale(tag: string): string | undefined {
  if (tag.length > MAX_LOCALE_LENGTH) return undefined;
  try {
    return Intl.getCanonicalLocales(tag.trim().replaceAll('_', '-'))[0];
  } catch {
    return undefined;
  }
}

export const TimeZone = parsedString(
  parseTimeZone,
  'must be an IANA time zone, such as Asia/Seoul',
);

export const Email = parsedString(
  bareAddress,
  'must be one email address, with only ASCII before the @',
);

export const Locale = parsedString(parseLocale, 'must be a language tag, such as ko or en-GB');

/** Forms and databases write "none" as null or as an empty string; both become null. */
export function clearable<Input>(
  schema: v.GenericSchema<Input, string>,
): v.GenericSchema<unknown, string | null> {
  const blankToNull = (value: unknown): Input | null =>
    typeof value === 'string' && value.trim() === '' ? null : (value as Input);
  const reader = v.pipe(v.unknown(), v.transform(blankToNull), v.nullable(schema));
  return shaped(v.nullable(schema), reader);
}

export const PROFILE_FIELDS = {
  email: v.optional(clearable(Email)),
  phone: v.optional(clearable(v.pipe(v.string(), v.trim(), v.maxLength(32)))),
  name: v.optional(clearable(v.pipe(v.string(), v.maxLength(200)))),
  time_zone: v.optional(clearable(TimeZone)),
  locale: v.optional(clearable(Locale)),
};

export const ProfilePatch = v.strictObject(PROFILE_FIELDS);
export type ProfilePatch = v.InferOutput<typeof ProfilePatch>;

export type Profile = { [Field in keyof ProfilePatch]?: string };
export type User = Profile & { user_id?: string };

export const withoutNulls = (fields: ProfilePatch & { user_id?: string | null }): User =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
