import { suggestion } from '../events/interpret.ts';
import { isBulk } from '../notification/classes.ts';
import type { Type } from './compiled.ts';
import type { CatalogFault, Path } from './fault.ts';
import type { CheckedCatalog, Entry } from './schema.ts';

type Check = [broken: unknown, key: string, cause: string];

/** What the schema cannot see: keys that contradict each other or their class, or that nothing would obey. */
export function consistencyFaults(
  type: Type,
  path: Path,
  entry: Entry,
  catalog: CheckedCatalog,
): CatalogFault[] {
  const checks = [
    ...classChecks(type, entry, catalog),
    ...keyChecks(type, entry, catalog),
    ...channelChecks(type, entry),
    ...digestChecks(type, entry, catalog),
  ];
  return checks
    .filter(([broken]) => broken)
    .map(([, key, cause]) => ({ path: key ? [...path, key] : path, cause }));
}

function classChecks(type: Type, entry: Entry, catalog: CheckedCatalog): Check[] {
  const security = type.class === 'security';
  return [
    [
      security && !entry.expiresAfter,
      'expiresAfter',
      'is required for a security type: say how long the mail is worth sending, such as 1h.',
    ],
    [
      security && entry.topic !== undefined,
      'topic',
      'is not allowed: nobody can opt out of security mail.',
    ],
    [
      security && entry.quietHours,
      'quietHours',
      'is not allowed: security mail never waits for morning.',
    ],
    [security && entry.frequencyCap, 'frequencyCap', 'is not allowed for security mail.'],
    [
      isBulk(type.class) && entry.topic === undefined,
      'topic',
      `is required for ${type.class} mail.`,
    ],
    [
      !security && entry.topic !== undefined && !type.topic,
      'topic',
      `is not listed under topics.${suggestion(entry.topic ?? '', Object.keys(catalog.topics))}`,
    ],
    [
      type.retainFor < type.expiresAfter,
      'retainFor',
      'must be at least as long as expiresAfter, or a waiting mail would be forgotten.',
    ],
    [
      entry.layout &&
        ![
          type.channels.email?.templates,
          ...Object.values(type.channels.email?.locales ?? {}),
        ].some((mail) => mail?.html),
      'layout',
      'has no html template to wrap.',
    ],
  ];
}

function channelChecks(
  type: Type,
  { channels = {}, locales, fallback, critical, approval }: Entry,
): Check[] {
  const stray = Object.entries(locales).flatMap(([tag, own]) =>
    Object.keys(own).flatMap((name) => (name in channels ? [] : `${tag}.${name}`)),
  );
  const others = Object.keys(channels).filter(
    (name) => name !== fallback?.channel && name !== 'inbox',
  );
  return [
    [
      Object.keys(channels).length > 0 && stray.length > 0,
      'locales',
      `has ${stray[0]}, and channels lacks that channel.`,
    ],
    [
      critical && type.class !== 'transactional',
      'critical',
      'is only for the transactional class.',
    ],
    [
      fallback && type.class !== 'security' && !critical,
      'fallback',
      'is only for a security type, or a transactional one with "critical: true".',
    ],
    [
      fallback && !(fallback.channel in channels),
      'fallback',
      `names ${fallback?.channel}, which has no template under channels.`,
    ],
    [
      fallback && others.length === 0,
      'fallback',
      'needs another channel to stand by for. The inbox does not count, since it never fails.',
    ],
    [
      fallback && type.expiresAfter > 0 && fallback.after >= type.expiresAfter,
      'fallback',
      'would wait until the type has expired.',
    ],
    [
      fallback && approval,
      'fallback',
      'cannot go with approval: its wait would be over before the others were let go.',
    ],
  ];
}

function keyChecks(type: Type, entry: Entry, catalog: CheckedCatalog): Check[] {
  const names = [...Object.keys(catalog.types), ...Object.keys(catalog.digests)];
  const stranger = entry.mayFollow.find((name) => !names.includes(name));
  const others = Object.entries({ ...catalog.types, ...catalog.digests }).filter(
    ([name]) => name !== type.name,
  );
  const taken = [...names, ...others.flatMap(([, other]) => other.formerly ?? [])];
  const clash = entry.formerly?.find((name) => taken.includes(name));
  return [
    [
      clash !== undefined,
      'formerly',
      `lists ${clash}, which is still the name, or a former name, of an entry in the catalog.`,
    ],
    [
      entry.dedupKey !== undefined && !entry.dedupKey.includes('{{'),
      'dedupKey',
      'prints no variable, so each user would get this mail only once. If you mean that, use {{ user.user_id }}.',
    ],
    [
      entry.cancelOn.length > 0 && entry.cancelKey === undefined,
      'cancelOn',
      'needs a cancelKey, which says what each of those events cancels.',
    ],
    [
      entry.cancelOn.includes(type.event),
      'cancelOn',
      "lists the type's own event. A newer one already replaces a waiting one.",
    ],
    [
      stranger !== undefined,
      'mayFollow',
      `lists ${stranger}, which is not a type.${suggestion(stranger ?? '', names)}`,
    ],
  ];
}

function digestChecks(type: Type, entry: Entry, catalog: CheckedCatalog): Check[] {
  if (entry.when) {
    return [
      [
        Object.hasOwn(catalog.types, type.name),
        '',
        'has the name of a type. Evidence could not tell them apart.',
      ],
      [
        !Object.values(catalog.types).some(({ into }) => into === type.name),
        '',
        `would never be sent: no type has "into: ${type.name}".`,
      ],
    ];
  }
  const digest = Object.entries(catalog.digests).find(([name]) => name === entry.into)?.[1];
  const sendingKeys = [
    'from',
    'replyTo',
    'retries',
    'quietHours',
    'frequencyCap',
    'repeatWindow',
    'loopLimit',
  ] as const;
  return [
    [
      !entry.channels && entry.into === undefined,
      'channels',
      'is required, unless every notification goes "into" a digest.',
    ],
    [
      !entry.channels && Object.keys(entry.locales).length > 0,
      'locales',
      'has no channels to translate.',
    ],
    ...sendingKeys.map(
      (key): Check => [
        !entry.channels && entry[key],
        key,
        'has no effect on a type with no channels. Set it on the digest.',
      ],
    ),
    [
      entry.into !== undefined && !digest,
      'into',
      `is not listed under digests.${suggestion(entry.into ?? '', Object.keys(catalog.digests))}`,
    ],
    [digest && type.class !== 'digest', 'into', 'is only for the digest class.'],
    [
      digest && digest.topic !== entry.topic,
      'topic',
      `must be that of its digest, so that an opt-out stops both.`,
    ],
    [
      digest && entry.channels && !type.cap,
      'into',
      'takes what is over the cap, and the type has no frequencyCap.',
    ],
    [
      digest && entry.cancelKey !== undefined,
      'cancelKey',
      'cannot go with "into": an item cannot be taken out of a digest.',
    ],
    [entry.groupBy !== undefined && entry.into === undefined, 'groupBy', 'needs "into".'],
  ];
}
