// What the schema cannot see in an entry: keys that contradict each other, or have no effect.

import { suggestion } from '../../base/suggestion.ts';
import { DAY } from '../../base/time.ts';
import { formatDuration } from '../../base/words.ts';
import { isBulk } from '../notification/classes.ts';
import { RULES } from '../policy/rules.ts';
import type { Type } from './compiled.ts';
import { goesInto } from './compiled.ts';
import { LIFETIMES } from './defaults.ts';
import type { Entry } from './entry.ts';
import type { CatalogFault, KeyCheck, Path } from './fault.ts';
import { needsChannels } from './fault.ts';
import type { CheckedCatalog } from './schema.ts';

export function consistencyFaults(
  type: Type,
  path: Path,
  entry: Entry,
  catalog: CheckedCatalog,
): CatalogFault[] {
  const checks = [
    ...classChecks(type, entry, catalog),
    ...nameChecks(type, entry, catalog),
    ...templateChecks(type, entry),
    ...(entry.when ? digestChecks(type, catalog) : intoChecks(type, entry, catalog)),
    ...RULES.flatMap((rule) => rule.keyChecks?.(entry, type, catalog) ?? []),
  ];
  return checks
    .filter(({ fails }) => fails)
    .map(({ key, cause }) => ({ path: key ? [...path, key] : path, cause }));
}

function classChecks(type: Type, entry: Entry, catalog: CheckedCatalog): KeyCheck[] {
  const isSecurity = type.class === 'security';
  const hasTopic = entry.topic !== undefined;
  const topics = Object.keys(catalog.topics);
  return [
    {
      key: 'expiresAfter',
      fails: isSecurity && !entry.expiresAfter,
      cause: 'is required for a security type: say how long the mail is worth sending, such as 1h.',
    },
    {
      key: 'topic',
      fails: isSecurity && hasTopic,
      cause: 'is not allowed: nobody can opt out of security mail.',
    },
    {
      key: 'topic',
      fails: isBulk(type.class) && !hasTopic,
      cause: `is required for ${type.class} mail.`,
    },
    {
      key: 'topic',
      fails: !isSecurity && hasTopic && !type.topic,
      cause: `is not listed under topics.${suggestion(entry.topic ?? '', topics)}`,
    },
    {
      key: 'retainFor',
      fails: type.retainFor < type.expiresAfter,
      cause: 'must be at least as long as expiresAfter, or a waiting mail would be forgotten.',
    },
    {
      key: 'critical',
      fails: entry.critical === true && type.class !== 'transactional',
      cause: 'is only for the transactional class.',
    },
  ];
}

function nameChecks(type: Type, entry: Entry, catalog: CheckedCatalog): KeyCheck[] {
  const entries = Object.entries({ ...catalog.types, ...catalog.digests });
  const taken = entries.flatMap(([name, { formerly = [] }]) =>
    name === type.name ? [name] : [name, ...formerly],
  );
  const clash = entry.formerly?.find((name) => taken.includes(name));
  return [
    {
      key: 'formerly',
      fails: clash !== undefined,
      cause:
        `lists ${clash}, which is still the name, or a former name, ` +
        'of an entry in the catalog.',
    },
    {
      key: 'dedupKey',
      fails: entry.dedupKey !== undefined && !entry.dedupKey.includes('{{'),
      cause:
        'prints no variable, so each user would get this mail only once. ' +
        'If you mean that, use {{ user.user_id }}.',
    },
  ];
}

function templateChecks(type: Type, { channels, locales, layout, thread }: Entry): KeyCheck[] {
  const { templates, locales: translations = {} } = type.channels.email ?? {};
  const hasHtml = [templates, ...Object.values(translations)].some((mail) => mail?.html);
  const [stray] = Object.entries(locales).flatMap(([tag, translated]) =>
    Object.keys(translated)
      .filter((channel) => channels && !(channel in channels))
      .map((channel) => `${tag}.${channel}`),
  );
  return [
    { key: 'layout', fails: Boolean(layout) && !hasHtml, cause: 'has no html template to wrap.' },
    {
      key: 'thread',
      fails: thread !== undefined && channels !== undefined && !channels.email,
      cause: 'is only for email.',
    },
    {
      key: 'locales',
      fails: stray !== undefined,
      cause: `has ${stray}, and channels lacks that channel.`,
    },
    {
      key: 'locales',
      fails: !channels && Object.keys(locales).length > 0,
      cause: 'has no channels to translate.',
    },
  ];
}

function digestChecks({ name }: Type, catalog: CheckedCatalog): KeyCheck[] {
  const isNamedByType = Object.values(catalog.types).some(({ into }) => into === name);
  const isFrequency = Object.values(catalog.topics).some(({ frequencies }) =>
    frequencies?.includes(name),
  );
  return [
    {
      fails: Object.hasOwn(catalog.types, name),
      cause: 'has the name of a type. Evidence could not tell them apart.',
    },
    {
      fails: !isNamedByType && !isFrequency,
      cause:
        `would never be sent: no type has "into: ${name}", ` +
        "and no topic's frequencies list it.",
    },
  ];
}

function intoChecks(type: Type, entry: Entry, catalog: CheckedCatalog): KeyCheck[] {
  const { into, channels } = entry;
  const digests = Object.keys(catalog.digests);
  const isListed = into !== undefined && digests.includes(into);
  return [
    {
      key: 'channels',
      fails: !channels && into === undefined,
      cause: 'is required, unless every notification goes "into" a digest.',
    },
    needsChannels(entry, 'from'),
    needsChannels(entry, 'replyTo'),
    needsChannels(entry, 'thread'),
    {
      key: 'into',
      fails: into !== undefined && !isListed,
      cause: `is not listed under digests.${suggestion(into ?? '', digests)}`,
    },
    {
      key: 'into',
      fails: isListed && type.class !== 'digest',
      cause: 'is only for the digest class.',
    },
    {
      key: 'topic',
      fails: isListed && catalog.digests[into]?.topic !== entry.topic,
      cause: 'must be that of its digest, so that an opt-out stops both.',
    },
    {
      key: 'into',
      fails: isListed && channels !== undefined && !type.cap,
      cause: 'takes what is over the cap, and the type has no frequencyCap.',
    },
    {
      key: 'groupBy',
      fails: entry.groupBy !== undefined && into === undefined && !type.frequencies,
      cause: 'needs "into", or a topic with frequencies.',
    },
    retentionCheck(type, catalog),
  ];
}

/** A digest's items are judged when it goes, by rows that last only as long as their type's. */
function retentionCheck(type: Type, catalog: CheckedCatalog): KeyCheck {
  const digests = Object.entries(catalog.digests).filter(([name]) => goesInto(type, name));
  const lives = digests.map(([, { when, expiresAfter = LIFETIMES.digest.expiresAfter }]) => {
    const longestWait = when.window ?? (when.weekly ? 7 * DAY : DAY);
    return longestWait + expiresAfter;
  });
  const longest = Math.max(0, ...lives);
  const needsRows = type.cancelKey !== undefined || type.unlessRead !== undefined;
  return {
    key: 'retainFor',
    fails: needsRows && type.retainFor < longest,
    cause:
      `must be at least ${formatDuration(longest)}, which is how long its digest can wait. ` +
      'Or else an item that was read or replaced would be sent.',
  };
}
