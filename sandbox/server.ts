import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type HttpReply, type HttpRequest, isAwsRequest, jsonReply } from './aws/protocol.ts';

/** API Gateway's own limit. */
const MAX_BODY_BYTES = 10 * 1024 * 1024;

export interface Server {
  url: string;
  /** Until this is set, every request gets 503. */
  serve?: (request: HttpRequest) => Promise<HttpReply>;
  close(): Promise<void>;
}

/**
 * The sandbox asks for no credentials, so a page in the developer's browser must not be able to
 * reach it.
 */
function isForeign(request: Omit<HttpRequest, 'body'>, port: number): boolean {
  const { host, origin } = request.headers;
  const own = [`127.0.0.1:${port}`, `localhost:${port}`];
  if (!own.includes(host ?? '')) return true;
  if (origin === undefined) return false;
  const isOwnOrigin = own.some((name) => origin === `http://${name}`);
  return !isOwnOrigin && !isLocalTokenCall(request, origin);
}

/**
 * The developer's own front end is on another loopback port. It may call the components' routes,
 * since they need a token.
 */
const isLocalTokenCall = (request: Omit<HttpRequest, 'body'>, origin: string): boolean =>
  /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(origin) &&
  /^\/v1\/(inbox|preferences)($|[/?])/.test(request.path) &&
  !isAwsRequest({ ...request, body: Buffer.alloc(0) });

async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks) : undefined;
}

export async function listen(wantedPort: number): Promise<Server> {
  const http = createServer((request, response) => {
    // With a Date header, an SDK would correct its clock from the sandbox's towards the real one.
    response.sendDate = false;
    answer(request)
      .catch((error: Error) => jsonReply(500, { message: `The sandbox failed: ${error.message}` }))
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body))
      .catch(() => response.destroy());
  });
  // Advancing the clock can keep a client's other connections idle for long.
  http.keepAliveTimeout = 0;
  await once(http.listen(wantedPort, '127.0.0.1'), 'listening');
  const { port } = http.address() as AddressInfo;

  async function answer(request: IncomingMessage): Promise<HttpReply> {
    const headers = Object.fromEntries(
      Object.entries(request.headersDistinct).map(([name, values]) => [name, values?.join(',')]),
    );
    const head = { method: request.method ?? 'GET', path: request.url ?? '/', headers };
    if (isForeign(head, port)) {
      const message = `The sandbox answers only to ${server.url}, and to no other site's pages`;
      return jsonReply(403, { message });
    }
    const body = await readBody(request);
    if (!body) return jsonReply(413, { message: 'Request Entity Too Large' });
    if (!server.serve) return jsonReply(503, { message: 'The sandbox is starting' });
    return server.serve({ ...head, body });
  }

  const server: Server = {
    url: `http://127.0.0.1:${port}`,
    async close() {
      const closed = once(http.close(), 'close');
      http.closeAllConnections();
      await closed;
    },
  };
  return server;
}
