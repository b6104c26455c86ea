import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { runInThisContext } from 'node:vm';
import type { HttpReply, HttpRequest } from '../aws/protocol.ts';

// Under jest this module has an Error of its own, which the SDK in a bundle would not recognise.
const BundleError: ErrorConstructor = runInThisContext('Error');

/** How a request ends, as its client sees it. */
export type Answer = HttpReply | { errorCode: string };

export type Transport = (origin: string, request: HttpRequest, answer: (answer: Answer) => void) => void;

interface RequestOptions {
  host: string;
  port?: number;
  method: string;
  path: string;
  headers: Record<string, string>;
}

/** Stands in for `http.request`, as far as the AWS SDK uses it. The SDK's signing, retries and timeouts all run above this. */
export const requestOver =
  (protocol: string, transport: Transport) =>
  ({ host, port, method, path, headers }: RequestOptions, onResponse: (response: Readable) => void): EventEmitter => {
    let open = true;
    const request = new EventEmitter();
    const close = (): void => {
      open = false;
      request.emit('close');
    };
    const end = (body: string | Uint8Array = ''): void => {
      const lowered = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
      transport(
        `${protocol}//${host}${port ? `:${port}` : ''}`,
        { method, path, headers: lowered, body: Buffer.from(body) },
        (answer) => {
          if (!open) return;
          if ('errorCode' in answer) {
            request.emit('error', Object.assign(new BundleError(`connect ${answer.errorCode}`), { code: answer.errorCode }));
          } else {
            const response = Object.assign(new Readable({ read: () => {} }), {
              statusCode: answer.status,
              headers: answer.headers,
              complete: true,
            });
            response.push(Buffer.from(answer.body));
            response.push(null);
            onResponse(response);
          }
          close();
        },
      );
    };
    return Object.assign(request, { end, destroy: close, setTimeout: () => {} });
  };
