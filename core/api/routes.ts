// From operations to API Gateway's routes, and from a request back to its operation.

import type { Operation, TokenScope } from './operation.ts';
import { methodAndPathOf, PARAMETER } from './operation.ts';
import type { OperationId } from './operations.ts';
import { OPERATIONS } from './operations.ts';

/**
 * Routes that take every operation whose route they fit. API Gateway decodes %2F before it routes,
 * so an id that may hold a slash needs a greedy parameter, and we take the path apart ourselves.
 * Their names make the routes' logical ids, so they stay as they are.
 */
const WIDE_ROUTES = [
  '* /v1/events/{event_id+}',
  '* /v1/users/{path+}',
  '* /v1/campaigns/{path+}',
  '* /v1/suppressions/{address+}',
  '* /v1/tenants/{path+}',
  '* /v1/lists/{path+}',
  'POST /v1/notifications/{id}/{action}',
  'POST /v1/dead-letters/{queue}/{action}',
];

/** A browser asks these before it calls an operation with a user's token. */
export const PREFLIGHT_ROUTES: Record<TokenScope, string[]> = {
  inbox: ['OPTIONS /v1/inbox', 'OPTIONS /v1/inbox/{path+}'],
  preferences: ['OPTIONS /v1/preferences'],
};

export interface Route {
  id: OperationId;
  operation: Operation;
  /** The API Gateway route that brings its requests. */
  routeKey: string;
  /** Fits a decoded path, and names its parameters. */
  pattern: RegExp;
}

/** A `{name+}` takes any text, as little as will do. A `{name}` takes one step. */
function patternOf(path: string): RegExp {
  const source = path.replace(
    PARAMETER,
    (_, name, greedy) => `(?<${name}>${greedy ? '.*?' : '[^/]*'})`,
  );
  return new RegExp(`^${source}$`, 's');
}

function widePathFor(method: string, path: string): string | undefined {
  for (const [wideMethod, widePath] of WIDE_ROUTES.map(methodAndPathOf)) {
    const takesMethod = wideMethod === '*' || wideMethod === method;
    if (takesMethod && patternOf(widePath).test(path)) return widePath;
  }
  return undefined;
}

function routeOf(id: OperationId, operation: Operation): Route {
  const [method, path] = methodAndPathOf(operation.route);
  const gatewayPath = widePathFor(method, path) ?? path;
  // Under a greedy route, the first parameter may hold slashes, and so may a later user's id.
  const withSlashes = path.replace('}', '+}').replace('{user_id}', '{user_id+}');
  const ownPath = gatewayPath.endsWith('+}') ? withSlashes : path;
  return { id, operation, routeKey: `${method} ${gatewayPath}`, pattern: patternOf(ownPath) };
}

export function routesFor(...auths: Operation['auth'][]): Route[] {
  const entries = Object.entries(OPERATIONS) as [OperationId, Operation][];
  return entries
    .filter(([, { auth }]) => auths.includes(auth))
    .map(([id, operation]) => routeOf(id, operation));
}

export function routeKeysFor(...auths: Operation['auth'][]): string[] {
  return [...new Set(routesFor(...auths).map(({ routeKey }) => routeKey))];
}

/** The routes that a token with this scope opens, and their preflights. */
export function routeKeysOfScope(scope: TokenScope): string[] {
  const routes = routesFor('token').filter(({ operation }) => operation.scope === scope);
  return [...routes.map(({ routeKey }) => routeKey), ...PREFLIGHT_ROUTES[scope]];
}

const stepsIn = ({ operation }: Route): number => operation.route.split('/').length;

/** Of those that fit, the longest is meant: `/v1/users/42/export` is not the user "42/export". */
export function findRoute(routes: Route[], routeKey: string, path: string): Route | undefined {
  const fitting = routes.filter((route) => route.routeKey === routeKey && route.pattern.test(path));
  return fitting.sort((a, b) => stepsIn(b) - stepsIn(a))[0];
}
