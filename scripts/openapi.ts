import { STATUS_CODES } from 'node:http';
import type { JsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import type { Operation } from '../core/api/operation.ts';
import { OPERATIONS } from '../core/api/operations.ts';
import * as replies from '../core/api/replies.ts';
import { PostedEvent, PreferencePatch } from '../core/api/requests.ts';
import { Recipient } from '../core/events/event.ts';
import { ProfilePatch } from '../core/people/user.ts';
import manifest from '../package.json' with { type: 'json' };
import { jsonSchemaOf } from './json-schema.ts';

const { pageOf: _pageOf, Catalog: _Catalog, ProblemReply: Problem, ...REPLIES } = replies;

/** The schemas that have a name in the document. */
const COMPONENTS: Record<string, v.GenericSchema> = {
  Event: PostedEvent,
  Recipient,
  ProfilePatch,
  PreferencePatch,
  Problem,
  ...REPLIES,
};

const REFS = new Map(
  Object.entries(COMPONENTS).map(([name, schema]) => [schema, `#/components/schemas/${name}`]),
);
const define = (schema: v.GenericSchema): JsonSchema => jsonSchemaOf(schema, 'draft-2020-12', REFS);
const refer = (schema: v.GenericSchema): JsonSchema =>
  REFS.has(schema) ? { $ref: REFS.get(schema) } : define(schema);

const header = (name: string, description: string): object => ({
  type: 'apiKey',
  in: 'header',
  name,
  description,
});

const SCHEMES = {
  sigv4: {
    ...header('Authorization', 'AWS Signature Version 4 for the service execute-api'),
    'x-amazon-apigateway-authtype': 'awsSigv4',
  },
  userToken: { type: 'http', scheme: 'bearer', description: 'From POST /v1/users/{id}/tokens' },
  webhookId: header('webhook-id', 'Standard Webhooks: any id for this request'),
  webhookTimestamp: header(
    'webhook-timestamp',
    'Standard Webhooks: epoch seconds, within five minutes of now',
  ),
  webhookSignature: header('webhook-signature', 'Standard Webhooks: made with the events secret'),
};

const AUTH = {
  iam: { security: [{ sigv4: [] }], errors: [403] },
  webhook: {
    security: [{ webhookId: [], webhookTimestamp: [], webhookSignature: [] }],
    errors: [401],
  },
  feed: { security: [], errors: [401] },
  token: { security: [{ userToken: [] }], errors: [401] },
  link: { security: [], errors: [404] },
};

const PAGE = { 'text/html': { schema: { type: 'string' } } };
const asJson = (schema: v.GenericSchema, type = 'application/json'): object => ({
  [type]: { schema: refer(schema) },
});

function responsesOf({
  auth,
  query,
  body,
  reply,
  status = reply ? 200 : 204,
  errors = [],
}: Operation): object {
  function contentOf(code: number): object | undefined {
    // API Gateway gives these itself.
    if (code === 403 || code === 429) return asJson(v.object({ message: v.string() }));
    if (reply === 'page') return PAGE;
    return code === status ? reply && asJson(reply) : asJson(Problem, 'application/problem+json');
  }
  const codes = [
    status,
    ...AUTH[auth].errors,
    ...errors,
    ...(query ? [422] : []),
    ...(body ? [400, 413, 422] : []),
    429,
    503,
  ];
  return Object.fromEntries(
    codes.map((code) => [code, { description: STATUS_CODES[code], content: contentOf(code) }]),
  );
}

function parametersOf({ route, query }: Operation): object[] {
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const { properties = {}, required = [] } = query ? define(query) : {};
  const inQuery = Object.entries(properties as Record<string, JsonSchema>).map(
    ([name, { description, ...schema }]) => ({
      name,
      in: 'query',
      description,
      required: required.includes(name),
      // A query's values arrive as text, so its defaults are written as text.
      schema:
        schema.type === 'integer' && schema.default
          ? { ...schema, default: Number(schema.default) }
          : schema,
    }),
  );
  return [...inPath, ...inQuery];
}

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [operationId, operation] of Object.entries<Operation>(OPERATIONS)) {
    const { route, auth, summary, body } = operation;
    const [method = '', path = ''] = route.split(' ');
    paths[path] ??= {};
    paths[path][method.toLowerCase()] = {
      operationId,
      summary,
      tags: [auth === 'link' ? 'pages' : path.split('/')[2]],
      security: AUTH[auth].security,
      parameters: parametersOf(operation),
      // The IAM routes read no body as {}.
      requestBody: body && { required: auth !== 'iam' || !v.is(body, {}), content: asJson(body) },
      responses: responsesOf(operation),
    };
  }
  const schemas = Object.fromEntries(
    Object.entries(COMPONENTS).map(([name, schema]) => [name, define(schema)]),
  );
  return {
    openapi: '3.1.0',
    info: {
      title: 'Postroom',
      version: manifest.version,
      license: { name: manifest.license, identifier: manifest.license },
    },
    servers: [
      {
        url: 'https://{api}.execute-api.{region}.amazonaws.com',
        description: "The construct's apiUrl",
        variables: { api: { default: 'your-api-id' }, region: { default: 'us-east-1' } },
      },
    ],
    paths,
    components: { schemas, securitySchemes: SCHEMES },
  };
}
