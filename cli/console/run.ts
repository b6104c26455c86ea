import { Api } from '../../client/api.ts';
import { show } from '../terminal/output.ts';
import { findTarget, type TargetOptions } from '../terminal/target.ts';
import { serveConsole } from './server.ts';

export interface ConsoleOptions extends TargetOptions {
  port?: number;
  json?: boolean;
}

export async function runConsole(options: ConsoleOptions): Promise<void> {
  const { api } = await findTarget(options);
  // A wrong address or missing credentials should stop the command, and not show first in the browser.
  await new Api(api).getHealth();
  const { link } = await serveConsole(api, { port: options.port, name: options.stack }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'EADDRINUSE'
        ? new Error(`Port ${options.port} is in use. Choose another with --port.`)
        : error;
    },
  );
  show(options, { url: link, target: api.url }, [
    `The console for ${options.stack ?? api.url} is at`,
    '',
    `  ${link}`,
    '',
    'Keep the link to yourself: it acts with your credentials. Ctrl-C stops it.',
  ]);
}
