// A tenant is a workspace, shop or customer of the app. It needs no record: its id alone keeps its
// events, lists and digests apart from another's.

import * as v from 'valibot';
import { withEntries } from '../../base/entries.ts';
import { shaped } from '../../base/shape.ts';
import type { Choice, Frequencies, PreferenceChange } from './preferences.ts';
import { sameSubject } from './preferences.ts';
import { Id } from './user.ts';

/** An id must fit, with much else, in the unsubscribe link of a mail's header. */
const MAX_ID_BYTES = 128;

const ID_RULE = `must be text of 1 to ${MAX_ID_BYTES} bytes, or a whole number below 2^53`;

const isTenantId = (id: unknown): boolean =>
  v.is(Id, id) && Buffer.byteLength(JSON.stringify(String(id)).slice(1, -1)) <= MAX_ID_BYTES;

export const TenantId = shaped(
  v.union([
    v.pipe(v.string(), v.regex(/\S/), v.maxLength(MAX_ID_BYTES)),
    v.pipe(v.number(), v.safeInteger()),
  ]),
  v.pipe(v.custom<string | number>(isTenantId, ID_RULE), v.transform(String)),
);

export const TenantName = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(200));

/** A tenant's `data` is read for each of its messages. */
export const MAX_TENANT_DATA_BYTES = 16 * 1024;

/** One that has no record has only its id. */
export interface Tenant {
  id: string;
  name?: string;
  data?: Record<string, unknown>;
  /** As it was given, with or without a display name. */
  from?: string;
  /** These two hold for those of its users who have not chosen. */
  choices?: Choice[];
  frequencies?: Frequencies;
}

/** Changes only what it names. Null clears a field, a key of `data` or a default. */
export interface TenantChange {
  name?: string | null;
  data?: Record<string, unknown> | null;
  from?: string | null;
  choices: (Omit<Choice, 'on'> & { on: boolean | null })[];
  frequencies?: PreferenceChange['frequencies'];
}

export function withTenantChange(old: Tenant, change: TenantChange): Tenant {
  const { name = old.name, from = old.from, data, frequencies } = change;
  const kept = (old.choices ?? []).filter(
    (choice) => !change.choices.some((other) => sameSubject(choice, other)),
  );
  const made = change.choices.flatMap(({ on, ...subject }) =>
    on === null ? [] : { ...subject, on },
  );
  return {
    id: old.id,
    name: name ?? undefined,
    from: from ?? undefined,
    data: data === null ? undefined : withEntries(old.data, data),
    choices: [...kept, ...made],
    frequencies: withEntries(old.frequencies, frequencies),
  };
}
