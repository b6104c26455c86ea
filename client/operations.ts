// Calls any operation of the management API, by its entry in the table.

import type { FieldOf, InputOf, ParamName } from '../core/api/operation.ts';
import { methodAndPathOf } from '../core/api/operation.ts';
import type { IdWith, Operations, ReplyOf } from '../core/api/operations.ts';
import { ApiError, type Connection } from './connection.ts';

export type ApiOperationId = IdWith<'iam'>;

type ParamsOf<Id extends ApiOperationId> = Record<
  ParamName<Operations[Id]['route']>,
  string | number
>;

/** What to give an operation: its path's parameters by name, and its `query` and `body`. */
export type RequestOf<Id extends ApiOperationId> = ParamsOf<Id> & {
  query?: { [Name in keyof InputOf<FieldOf<Operations[Id], 'query'>>]?: string | number };
  body?: InputOf<FieldOf<Operations[Id], 'body'>>;
};

type Values = Record<string, string | number | undefined>;

export async function callOperation<Id extends ApiOperationId>(
  connection: Connection,
  id: Id,
  request: RequestOf<Id>,
): Promise<ReplyOf<Id>> {
  // The table brings every schema with it, which a backend that only emits should not have to load.
  const { fillPath, findRoute, routesFor } = await import('../core/api/routes.ts');
  const routes = routesFor('iam');
  const route = routes.find((one) => one.id === id);
  if (!route) throw new Error(`The API has no operation named ${id}`);
  const { operation, routeKey } = route;
  const { query = {}, body, ...params } = request as { query?: Values; body?: unknown };
  const fieldOf = (name: string): string => operation.params?.[name]?.field ?? name;
  const textOf = (name: string): string => checkedId(fieldOf(name), Reflect.get(params, name));

  // API Gateway decodes %2F, so the profile of "42/preferences" would be the preferences of 42.
  // A DELETE is let through, since there the API asks the ledger whether it knows such a user.
  const [method] = methodAndPathOf(operation.route);
  const reached = findRoute(routes, routeKey, fillPath(operation.route, textOf));
  if (reached && reached !== route && method !== 'DELETE') {
    const ending = reached.operation.route.slice(operation.route.length);
    throw invalidField(fieldOf('id'), `cannot end in ${ending}, which names another route`);
  }

  const path = fillPath(operation.route, (name) => encodeURIComponent(textOf(name)));
  return connection.request(method, path + queryString(query), body);
}

const invalidField = (field: string, cause: string): ApiError =>
  new ApiError({ status: 422, code: 'invalid_field', field, detail: `${field} ${cause}` });

/** Refuses what would reach the API as another id. */
function checkedId(field: string, id: string | number): string {
  const isUsable =
    typeof id === 'string' ? id.trim() !== '' && id.isWellFormed() : Number.isSafeInteger(id);
  if (!isUsable)
    throw invalidField(field, 'must be text that is not empty, or a whole number below 2^53');
  const text = `${id}`;
  if (text.split('/').some((step) => step === '.' || step === '..')) {
    throw invalidField(field, 'cannot go in a path: a URL reads "." and ".." as steps');
  }
  if (text.includes('?'))
    throw invalidField(field, 'cannot go in a path: API Gateway may cut it at the "?"');
  return text;
}

/** URLSearchParams would write a space as "+", which SigV4 forbids. */
function queryString(query: Values): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(`${value}`)}`);
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}
