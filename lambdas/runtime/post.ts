import { lookup } from 'node:dns';
import { type RequestOptions, request } from 'node:https';
import type { LookupFunction } from 'node:net';
import { isPublicAddress, mayBePublic } from '../../base/public-address.ts';
import { CALL_DEADLINE } from '../../channels/adapter.ts';
import type { HttpReply, Post } from '../../channels/http.ts';
import { NOT_PUBLIC } from '../../channels/http.ts';

/** No reply that we read is longer, and a stranger's server must not be able to fill our memory. */
const MOST_READ = 64 * 1024;

/** The socket connects to the very addresses that are checked here, so a second answer from DNS cannot slip by. */
export const publicOnly: LookupFunction = (host, options, done) =>
  lookup(host, { ...options, all: true }, (error, found) => {
    if (error || !found.every(({ address }) => isPublicAddress(address)))
      return done(error ?? Object.assign(new Error(NOT_PUBLIC), { code: NOT_PUBLIC }), []);
    return options.all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family);
  });

/** One HTTPS POST to a public address, within the deadline. It follows no redirect, and never throws. */
export const poster =
  (connection: RequestOptions = { lookup: publicOnly }): Post =>
  (url, headers, body) =>
    new Promise((resolve) => {
      let connected = false;
      const fail = (error: NodeJS.ErrnoException): void =>
        resolve({
          error: error.name === 'AbortError' ? 'TimeoutError' : (error.code ?? error.name),
          connected,
        });
      try {
        const { protocol, hostname: host, port, pathname, search } = new URL(url);
        if (protocol !== 'https:' || !mayBePublic(host))
          return resolve({ error: NOT_PUBLIC, connected });
        const options = {
          ...connection,
          host: host.replace(/^\[|\]$/g, ''),
          port: port || undefined,
          path: pathname + search,
          method: 'POST',
          headers: {
            'user-agent': 'Postroom',
            ...headers,
            'content-length': `${Buffer.byteLength(body)}`,
          },
          // A kept connection may have died while Lambda was frozen, and a reset on it would make an unsent message look unknown.
          agent: false,
          signal: AbortSignal.timeout(CALL_DEADLINE),
        };
        const call = request(options, (response) => {
          const chunks: Buffer[] = [];
          let size = 0;
          // The status has been said, whatever becomes of the body.
          const finish = (): void =>
            resolve({
              status: response.statusCode ?? 0,
              headers: response.headers as HttpReply['headers'],
              body: Buffer.concat(chunks),
            });
          call.off('error', fail).on('error', finish);
          response.on('error', finish).on('close', finish);
          response.on('data', (chunk: Buffer) => {
            size += chunk.length;
            if (size <= MOST_READ) chunks.push(chunk);
            else response.destroy();
          });
        });
        call.on('error', fail).on('socket', (socket) =>
          socket.once('secureConnect', () => {
            connected = true;
          }),
        );
        call.end(body);
      } catch (error) {
        fail(error as Error);
      }
    });
