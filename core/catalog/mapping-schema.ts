import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import { OWN_SOURCE } from '../events/event.ts';
import { PROFILE_FIELDS, type Profile } from '../people/user.ts';

const PATH_RULE = "must be a path within the event's detail, such as customer.email or items[0].id";
const Path = v.pipe(
  v.string(PATH_RULE),
  v.regex(/^(?!\$\.)[^\s.[\]{}]+(\.[^\s.[\]{}]+|\[\d+\])*$/, PATH_RULE),
);

function pathsFor<Field extends string>(
  fields: readonly Field[],
): Record<Field, v.OptionalSchema<typeof Path, undefined>> {
  const entries = fields.map((field) => [
    field,
    described(`The path of the ${field}`, v.optional(Path)),
  ]);
  return Object.fromEntries(entries);
}

const SOURCE_RULE = 'must be a source, or a list of up to five';
const Source = v.pipe(
  v.string(SOURCE_RULE),
  v.regex(/^[^\s*]{1,256}$/, 'must be one exact source, such as shop.orders'),
  v.check((source) => source !== OWN_SOURCE, "is Postroom's own source, which it never accepts"),
);

const profileFields = Object.keys(PROFILE_FIELDS) as (keyof Profile)[];

const ToPaths = v.pipe(
  v.strictObject(pathsFor(['user_id', ...profileFields, 'list'])),
  v.check(({ list, ...person }) => {
    const hasOnlyList = list !== undefined && Object.keys(person).length === 0;
    return hasOnlyList || Boolean(person.user_id ?? person.email ?? person.phone);
  }, 'needs a user_id, an email or a phone; or else only a list'),
);

/** An entry of the catalog's `events`. */
export const EventEntry = v.strictObject({
  source: described(
    'Who may send it. Default: any source',
    v.optional(
      v.union([Source, v.pipe(v.array(Source), v.nonEmpty(), v.maxLength(5))], SOURCE_RULE),
    ),
  ),
  event_id: described('The path of an id that is the same when the publisher retries', Path),
  to: described("The paths of the recipient's fields, or of a list's name", v.optional(ToPaths)),
  ...pathsFor(['tenant', 'except', 'timestamp', 'send_at', 'campaign', 'caused_by'] as const),
});
