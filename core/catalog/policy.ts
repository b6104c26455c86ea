// Fills in the defaults of all that decides whether and when a type's notifications go.

import { groupBy } from '../../base/group.ts';
import type { Channel } from '../../channels/specs.ts';
import { RULES } from '../policy/rules.ts';
import type { Type } from './compiled.ts';
import { LIFETIMES } from './defaults.ts';
import type { Entry } from './entry.ts';
import { channelsIn } from './entry-channels.ts';
import type { CheckedCatalog } from './schema.ts';

type Policy = Partial<Type> & Pick<Type, 'event' | 'class' | 'expiresAfter' | 'retainFor'>;

export function policyOf(entry: Entry, catalog: CheckedCatalog): Policy {
  const own: Policy = {
    event: entry.event,
    class: entry.class,
    topic: topicOf(entry, catalog),
    dedupKey: entry.dedupKey,
    expiresAfter: entry.expiresAfter ?? LIFETIMES[entry.class].expiresAfter,
    retainFor: entry.retainFor ?? LIFETIMES[entry.class].retainFor,
    into: entry.into,
    digestChannels: digestChannelsOf(entry, catalog),
    groupBy: entry.groupBy,
    when: scheduleOf(entry),
  };
  return Object.assign(own, ...RULES.map((rule) => rule.settings?.(entry, catalog)));
}

function topicOf(entry: Entry, catalog: CheckedCatalog): Type['topic'] {
  for (const [name, { subscribedByDefault }] of Object.entries(catalog.topics)) {
    if (name === entry.topic) return { name, subscribedByDefault };
  }
  return undefined;
}

function scheduleOf({ when = {} }: Entry): Type['when'] {
  if (when.daily !== undefined) return { minute: when.daily };
  return when.window ?? when.weekly;
}

/**
 * A channel of the digest takes its items from the same channel of the type. If the type lacks
 * that, it takes them from one that the digest has no other use for.
 */
function digestChannelsOf(entry: Entry, catalog: CheckedCatalog): Type['digestChannels'] {
  const ofType = channelsIn(entry);
  const ofDigest = channelsIn(catalog.digests[entry.into ?? '']);
  if (ofDigest.length === 0) return undefined;
  const unused = ofType.filter((channel) => !ofDigest.includes(channel));
  const substitute = unused.find((channel) => channel !== 'inbox') ?? unused[0] ?? ofType[0];
  const sourceOf = (channel: Channel): Channel =>
    ofType.includes(channel) ? channel : (substitute ?? channel);
  return Object.fromEntries(groupBy(ofDigest, sourceOf));
}
