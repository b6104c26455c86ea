// Turns a valibot schema into the JSON Schema of its input, or throws if it cannot.
import { type JsonSchema, type OverrideSchemaContext, toJsonSchema } from '@valibot/to-json-schema';
import type * as v from 'valibot';
import { isObject } from '../base/problem.ts';

/** A schema, with what base/shape.ts may have added. */
type Annotated = v.GenericSchema & {
  shape?: v.GenericSchema;
  description?: string;
  check?: unknown;
  wrapped?: Annotated;
  entries?: Record<string, Annotated>;
};

/** `refs` gives the `$ref` that stands for a schema wherever it is nested. */
export function jsonSchemaOf(
  root: v.GenericSchema,
  target: 'draft-07' | 'draft-2020-12',
  refs = new Map<unknown, string>(),
): JsonSchema {
  function override({ valibotSchema, jsonSchema }: OverrideSchemaContext): JsonSchema | undefined {
    const schema = valibotSchema as Annotated;
    if (schema !== root && refs.has(schema)) return { $ref: refs.get(schema) };
    if (schema.shape) return convert(schema.shape);
    if (schema.check === isObject) return { type: 'object' };
    if (schema.entries) return withKeysDescribed(jsonSchema, schema.entries);
    // A record's keys may be a list, which the converter describes rightly and then complains of.
    if (schema.type === 'record') return jsonSchema;
    if (schema.type === 'nullable' || schema.type === 'nullish') return withNullAsType(jsonSchema);
    return undefined;
  }

  function convert(schema: v.GenericSchema): JsonSchema {
    const ignoreActions = ['check', 'raw_check', 'trim', 'excludes'];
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

/** Adds each key's description. A key whose schema accepts no value is left out. */
function withKeysDescribed(
  { required, properties = {}, ...rest }: JsonSchema,
  entries: Record<string, Annotated>,
): JsonSchema {
  const described: Record<string, JsonSchema> = {};
  for (const [key, { description, wrapped }] of Object.entries(entries)) {
    if (wrapped?.type === 'never') continue;
    const property = properties[key] as JsonSchema;
    described[key] = description ? { description, ...property } : { ...property };
  }
  const schema: JsonSchema = { ...rest, properties: described };
  if (required?.length) schema.required = required;
  return schema;
}

/** Editors word their errors better for a list of types than for `anyOf`. */
function withNullAsType({ anyOf, ...rest }: JsonSchema): JsonSchema | undefined {
  const inner = anyOf?.[0] as JsonSchema;
  if (typeof inner.type !== 'string' || inner.enum) return undefined;
  return { ...inner, type: [inner.type, 'null'], ...rest };
}
