// API Gateway's own CORS setting would cover every route of the API, so the function gives these headers itself.
import type { MiddlewareObj } from '@middy/core';
import type { Reply, Request } from '../runtime/http.ts';

export const preflight = async (): Promise<Reply> => ({
  statusCode: 204,
  headers: {
    'access-control-allow-methods': 'GET, POST',
    'access-control-allow-headers': 'authorization, content-type',
    'access-control-max-age': '7200',
  },
});

/** Any origin is safe, because the credential is a header that a browser never adds by itself. */
function allowAnyOrigin({
  event,
  response,
}: {
  event: Request;
  response: Reply | null | undefined;
}): void {
  if (response && event.routeKey.includes(' /v1/inbox'))
    response.headers = { ...response.headers, 'access-control-allow-origin': '*' };
}

/** Middy runs these hooks last to first, so this goes before the middleware that turns a fault into a reply. */
export const inboxCors: MiddlewareObj<Request, Reply> = {
  after: allowAnyOrigin,
  onError: allowAnyOrigin,
};
