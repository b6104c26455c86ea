// CORS for the routes that take a user's token. API Gateway's own setting would cover every route
// of the API, so the function gives these headers itself.

import type { MiddlewareObj } from '@middy/core';
import type { Reply, Request } from '../runtime/http.ts';

export const preflight = async (): Promise<Reply> => ({
  statusCode: 204,
  headers: {
    'access-control-allow-methods': 'GET, POST, PATCH',
    'access-control-allow-headers': 'authorization, content-type',
    'access-control-max-age': '7200',
  },
});

interface Exchange {
  event: Request;
  response: Reply | null | undefined;
}

/** Any origin is safe, because the credential is a header that a browser never adds by itself. */
function allowAnyOrigin({ event, response }: Exchange): void {
  if (!response || !event.routeKey.includes(' /v1/')) return;
  response.headers = { ...response.headers, 'access-control-allow-origin': '*' };
}

/**
 * List this before `replies`, which turns a fault into a reply. Middy runs these hooks last to
 * first, so that reply then gets the header too.
 */
export const tokenCors: MiddlewareObj<Request, Reply> = {
  after: allowAnyOrigin,
  onError: allowAnyOrigin,
};
