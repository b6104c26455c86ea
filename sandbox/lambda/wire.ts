import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { runInThisContext } from 'node:vm';
import type { HttpReply, HttpRequest } from '../aws/protocol.ts';

// Under jest this module has an Error of its own, which the SDK in a bundle would not recognise.
const BundleError: ErrorConstructor = runInThisContext('Error');

/** What a client hears of its request. `connected` is not the end of it. */
export type Answer = (HttpReply & { bytes?: Buffer }) | { errorCode: string } | 'connected';

export type Transport = (
  origin: string,
  request: HttpRequest,
  answer: (answer: Answer) => void,
) => void;

interface RequestOptions {
  host: string;
  port?: number;
  method: string;
  path: string;
  headers: Record<string, string>;
  signal?: AbortSignal;
  lookup?(host: string, options: object, done: (error: Error | null) => void): void;
}

/** Stands in for `http.request`, as far as the bundles use it. The SDK's signing, retries and timeouts all run above this. */
export const requestOver =
  (protocol: string, transport: Transport) =>
  (
    { host, port, method, path, headers, signal, lookup }: RequestOptions,
    onResponse: (response: Readable) => void,
  ): EventEmitter => {
    let open = true;
    const request = new EventEmitter();
    const close = (): void => {
      open = false;
      request.emit('close');
    };
    const fail = (error: Error): void => {
      if (open) request.emit('error', error);
      close();
    };
    signal?.addEventListener('abort', () =>
      fail(Object.assign(new BundleError('The operation was aborted'), { name: 'AbortError' })),
    );

    function hear(answer: Answer): void {
      if (!open) return;
      if (answer === 'connected') {
        const socket = new EventEmitter();
        request.emit('socket', socket);
        socket.emit('secureConnect');
      } else if ('errorCode' in answer) {
        fail(
          Object.assign(new BundleError(`connect ${answer.errorCode}`), { code: answer.errorCode }),
        );
      } else {
        const response = Object.assign(new Readable({ read: () => {} }), {
          statusCode: answer.status,
          headers: answer.headers,
          complete: true,
        });
        response.push(answer.bytes ?? Buffer.from(answer.body));
        response.push(null);
        onResponse(response);
        close();
      }
    }

    const end = (body: string | Uint8Array = ''): void => {
      const lowered = Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
      );
      const send = (): void =>
        transport(
          `${protocol}//${host}${port ? `:${port}` : ''}`,
          { method, path, headers: lowered, body: Buffer.from(body) },
          hear,
        );
      if (lookup) lookup(host, { all: true }, (error) => (error ? fail(error) : send()));
      else send();
    };
    return Object.assign(request, { end, destroy: close, setTimeout: () => {} });
  };
