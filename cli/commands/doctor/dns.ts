import type { MxRecord } from 'node:dns';
import { Resolver } from 'node:dns/promises';
import { quoted } from '../../rows/text.ts';
import { type CheckResult, unknown } from './finding.ts';

/** The server gave no answer, which is not the same as answering that there is no record. */
class Unanswered extends Error {}

const plainHost = (host: string): string => host.toLowerCase().replace(/\.$/, '');

async function records<T>(name: string, query: Promise<T[]>): Promise<T[]> {
  try {
    return await query;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOTFOUND' || code === 'ENODATA') return [];
    throw new Unanswered(`the DNS lookup of ${name} failed with ${code}.`);
  }
}

export class Dns {
  readonly #resolver = new Resolver({ timeout: 2000, tries: 2 });

  constructor(server?: string) {
    try {
      if (server !== undefined) this.#resolver.setServers([server]);
    } catch {
      throw new Error(
        '--dns must be an IP address with an optional port, such as 127.0.0.1:5353; ' +
          `got ${quoted(server ?? '')}`,
      );
    }
  }

  /** A long record comes in pieces, which are joined with nothing between. */
  async txt(name: string): Promise<string[]> {
    const texts = await records(name, this.#resolver.resolveTxt(name));
    return texts.map((pieces) => pieces.join(''));
  }

  async cname(name: string): Promise<string[]> {
    const hosts = await records(name, this.#resolver.resolveCname(name));
    return hosts.map(plainHost);
  }

  async mx(name: string): Promise<MxRecord[]> {
    const found = await records(name, this.#resolver.resolveMx(name));
    return found.map((mx) => ({ ...mx, exchange: plainHost(mx.exchange) }));
  }
}

/** For a `catch`: a lookup that got no answer leaves its check unknown. Other errors are thrown. */
export function unanswered(error: unknown): CheckResult {
  if (!(error instanceof Unanswered)) throw error;
  return unknown(error.message, 'Run this again, or ask another server with --dns.');
}
