// Notes that scripts/json-schema.ts reads. They change nothing about what a schema accepts.
import * as v from 'valibot';

/** Validates with `schema`, whose checks are code, and is published as `shape`. */
export function shaped<S extends v.GenericSchema>(
  shape: v.GenericSchema,
  schema: S,
): v.GenericSchema<v.InferInput<S>, v.InferOutput<S>> {
  const note = Object.assign(v.unknown(), { shape });
  return v.pipe(note, schema) as never;
}

/** For an object's entry. Valibot's own description would be lost behind a transformation. */
export const described = <S extends v.GenericSchema>(description: string, schema: S): S => ({
  ...schema,
  description,
});
