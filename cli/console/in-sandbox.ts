import type { HttpReply, HttpRequest } from '../../sandbox/aws/protocol.ts';
import { pageFile } from './files.ts';
import { ownRoute } from './own-routes.ts';

/** The console on the sandbox's own port, where the API is too, and asks for no credentials. */
export function consoleInSandbox(name: string): (request: HttpRequest) => HttpReply | undefined {
  return ({ method, path, body }) => {
    const route = `${method} ${path.split('?')[0]}`;
    const isForConsole = /^\w+ \/(_console\/|$)/.test(route);
    if (!isForConsole) return undefined;
    return pageFile(route) ?? ownRoute(route, body.toString(), { name, sandbox: true });
  };
}
