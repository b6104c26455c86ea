// Turns a valibot schema into the JSON Schema of its input. One that cannot be described is an error.
import { type JsonSchema, type OverrideSchemaContext, toJsonSchema } from '@valibot/to-json-schema';
import type * as v from 'valibot';
import { isObject } from '../base/problem.ts';

/** A schema, with what contract/shape.ts may have added. */
type Noted = v.GenericSchema & {
  shape?: v.GenericSchema;
  description?: string;
  check?: unknown;
  wrapped?: Noted;
  entries?: Record<string, Noted>;
};

/** `refs` gives the `$ref` that stands for a schema wherever it is nested. */
export function jsonSchemaOf(
  root: v.GenericSchema,
  target: 'draft-07' | 'draft-2020-12',
  refs = new Map<unknown, string>(),
): JsonSchema {
  function override({ valibotSchema, jsonSchema }: OverrideSchemaContext): JsonSchema | undefined {
    const schema = valibotSchema as Noted;
    if (schema !== root && refs.has(schema)) return { $ref: refs.get(schema) };
    if (schema.shape) return convert(schema.shape);
    if (schema.check === isObject) return { type: 'object' };
    if (schema.entries) return withKeysDescribed(jsonSchema, schema.entries);
    // A record's keys may be a list, which the converter describes rightly and then complains of.
    if (schema.type === 'record') return jsonSchema;
    return schema.type === 'nullable' || schema.type === 'nullish'
      ? withNullAsType(jsonSchema)
      : undefined;
  }

  function convert(schema: v.GenericSchema): JsonSchema {
    const ignoreActions = ['check', 'trim', 'excludes'];
    const { $schema: _, ...converted } = toJsonSchema(schema, {
      target,
      typeMode: 'input',
      ignoreActions,
      overrideSchema: override,
    });
    return converted;
  }

  return convert(root);
}

/** Keys that are refused for now are left out. */
function withKeysDescribed(
  { required, properties = {}, ...rest }: JsonSchema,
  entries: Record<string, Noted>,
): JsonSchema {
  const keys = Object.entries(entries)
    .filter(([, entry]) => entry.wrapped?.type !== 'never')
    .map(([key, { description }]) => [
      key,
      { ...(description && { description }), ...(properties[key] as JsonSchema) },
    ]);
  return { ...rest, properties: Object.fromEntries(keys), ...(required?.length && { required }) };
}

/** Editors word their errors better for a list of types than for `anyOf`. */
function withNullAsType({ anyOf, ...rest }: JsonSchema): JsonSchema | undefined {
  const inner = anyOf?.[0] as JsonSchema;
  return typeof inner.type === 'string' && !inner.enum
    ? { ...inner, type: [inner.type, 'null'], ...rest }
    : undefined;
}
