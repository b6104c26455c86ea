import type { HttpReply, HttpRequest } from '../../sandbox/aws/protocol.ts';
import type { About } from './about.ts';
import { guardedJson, pageFile } from './files.ts';

/** The console on the sandbox's own port, where the API is too, and asks for no credentials. */
export const consoleInSandbox =
  (name: string) =>
  ({ method, path }: HttpRequest): HttpReply | undefined => {
    const route = `${method} ${path.split('?')[0]}`;
    return route === 'GET /_console/about'
      ? guardedJson(200, { name, sandbox: true } satisfies About)
      : pageFile(route);
  };
