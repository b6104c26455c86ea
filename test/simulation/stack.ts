import { Catalog, type CatalogDefinition } from '../../lib/index.ts';
import { type Assembly, Cloud } from '../../sandbox/cloud.ts';
import { synthesize } from '../../sandbox/synthesize.ts';
import type { Kind } from './record.ts';

const type = (kind: Kind, rest: object = {}): CatalogDefinition['types'][string] => ({
  event: kind,
  class: kind,
  dedupKey: '{{ data.key }}',
  example: { key: 'n1', note: 'text' },
  channels: { email: { subject: '{{ data.key }}', text: '{{ data.note }}' } },
  ...rest,
});

/** The shipped construct with its default props, and one type of each class with its default policy. */
export function synthesizePostroom(directory: string): Assembly {
  const catalog = Catalog.fromObject({
    from: 'no-reply@example.com',
    topics: { news: { label: 'News', subscribedByDefault: true } },
    types: {
      security: type('security', { expiresAfter: '24h' }),
      transactional: type('transactional'),
      marketing: type('marketing', { topic: 'news' }),
      digest: type('digest', { topic: 'news' }),
    },
  });
  return synthesize(catalog, directory);
}

/** Nothing listens at this address: the functions' calls never leave the process. */
export const startCloud = (assembly: Assembly, seed: string, rate: number): Cloud =>
  new Cloud(assembly, { url: 'http://127.0.0.1:9', now: Date.UTC(2027, 2, 1, 12), seed, ses: { rate } });
