import { EventEmitter } from 'node:events';
import { Readable } from 'node:stream';
import { runInThisContext } from 'node:vm';
import type { HttpReply, HttpRequest } from '../aws/protocol.ts';

// Under jest this module has an Error of its own, which the SDK in a bundle would not recognise.
const BundleError: ErrorConstructor = runInThisContext('Error');

/** What a client hears of its request. `connected` may be followed by another answer. */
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

type OnResponse = (response: Readable) => void;

const bundleError = (message: string, fields: object): Error =>
  Object.assign(new BundleError(message), fields);

function responseOf({ status, headers, body, bytes }: HttpReply & { bytes?: Buffer }): Readable {
  const response = new Readable({ read: () => {} });
  response.push(bytes ?? Buffer.from(body));
  response.push(null);
  return Object.assign(response, { statusCode: status, headers, complete: true });
}

const withLowerCaseNames = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/**
 * Stands in for `http.request`, as far as the bundles use it. The SDK's signing, retries and
 * timeouts all run above this.
 */
export function requestOver(
  protocol: string,
  transport: Transport,
): (options: RequestOptions, onResponse: OnResponse) => EventEmitter {
  return (options, onResponse) => openRequest(protocol, transport, options, onResponse);
}

function openRequest(
  protocol: string,
  transport: Transport,
  { host, port, method, path, headers, signal, lookup }: RequestOptions,
  onResponse: OnResponse,
): EventEmitter {
  const origin = port ? `${protocol}//${host}:${port}` : `${protocol}//${host}`;
  const request = new EventEmitter();
  let isOpen = true;

  function close(): void {
    isOpen = false;
    request.emit('close');
  }

  function fail(error: Error): void {
    if (isOpen) request.emit('error', error);
    close();
  }

  function hear(answer: Answer): void {
    if (!isOpen) return;
    if (answer === 'connected') {
      const socket = new EventEmitter();
      request.emit('socket', socket);
      socket.emit('secureConnect');
    } else if ('errorCode' in answer) {
      fail(bundleError(`connect ${answer.errorCode}`, { code: answer.errorCode }));
    } else {
      onResponse(responseOf(answer));
      close();
    }
  }

  function end(body: string | Uint8Array = ''): void {
    const sent = { method, path, headers: withLowerCaseNames(headers), body: Buffer.from(body) };
    const afterLookup = (error: Error | null): void => {
      if (error) fail(error);
      else transport(origin, sent, hear);
    };
    if (lookup) lookup(host, { all: true }, afterLookup);
    else transport(origin, sent, hear);
  }

  signal?.addEventListener('abort', () => {
    fail(bundleError('The operation was aborted', { name: 'AbortError' }));
  });
  return Object.assign(request, { end, destroy: close, setTimeout: () => {} });
}
