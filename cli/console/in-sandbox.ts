import type { HttpReply, HttpRequest } from '../../sandbox/aws/protocol.ts';
import { pageFile } from './files.ts';
import { ownRoute } from './own-routes.ts';

/** The console on the sandbox's own port, where the API is too, and asks for no credentials. */
export const consoleInSandbox =
  (name: string) =>
  ({ method, path, body }: HttpRequest): HttpReply | undefined => {
    const route = `${method} ${path.split('?')[0]}`;
    if (!/^\w+ \/(_console\/|$)/.test(route)) return undefined;
    return pageFile(route) ?? ownRoute(route, body.toString(), { name, sandbox: true });
  };
