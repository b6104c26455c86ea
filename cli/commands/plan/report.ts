import { iso } from '../../../base/time.ts';
import { counted } from '../../../base/words.ts';
import { type CompiledCatalog, eventsIn } from '../../../core/catalog/compiled.ts';
import { table } from '../../terminal/output.ts';
import { type Change, changesBetween } from './changes.ts';
import { compare } from './compare.ts';
import { DOUBTS, type Doubt } from './doubts.ts';
import type { History } from './history.ts';

type Group = { type: string; channel: string; count: number; ids: string[] };

export interface Plan {
  changes: Change[];
  since: string;
  replayed: number;
  unexplained: number;
  cut_short: boolean;
  differences: (Group & { was: string; would: string })[];
  cannot_tell: (Group & { doubt: Doubt; why: string })[];
  /** What the evidence leaves out that has no notifications to count. */
  caveats: string[];
}

const EXAMPLES = 2;

function grouped<T extends { id: string }>(
  findings: T[],
): (Omit<T, 'id'> & { count: number; ids: string[] })[] {
  const groups = new Map<string, Omit<T, 'id'> & { count: number; ids: string[] }>();
  for (const { id, ...rest } of findings) {
    const group = groups.get(JSON.stringify(rest)) ?? { ...rest, count: 0, ids: [] as string[] };
    group.count = group.ids.push(id);
    groups.set(JSON.stringify(rest), group);
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

function caveatsFor(
  { deployed, users, cutShort }: History,
  next: CompiledCatalog,
  changes: Change[],
): string[] {
  const changed = (keys: RegExp): boolean => changes.some(({ key }) => keys.test(key));
  const newEvents = eventsIn(next).filter((event) => !eventsIn(deployed).includes(event));
  return [
    cutShort &&
      '--limit stopped the reading. The ledger is read in no useful order, so these are an arbitrary part, not the newest.',
    newEvents.length > 0 &&
      `How often ${newEvents.join(', ')} happens: an event outside the deployed catalog leaves no notification.`,
    users.size > 0 &&
      `Where the evidence is silent, the preferences and time zones of ${counted(users.size, 'user')} are today's, not those of the time.`,
    changed(/\.templates$/) &&
      'Whether real data renders in the changed templates. Try some with: postroom preview TYPE --data FILE',
    changed(/\.delay$/) &&
      'A send_at within a minute of when the old delay ended looks like that delay, and is replayed as one.',
    changed(/\.(dedupKey|retainFor)$/) &&
      'Which repeats of an event would now be new, or too old: neither leaves a notification.',
  ].flatMap((caveat) => caveat || []);
}

export function planOf(history: History, next: CompiledCatalog): Plan {
  const changes = changesBetween(history.deployed, next);
  const { findings, replayed, unexplained } = compare(history, next);
  const byType = (a: Group, b: Group): number => a.type.localeCompare(b.type);
  return {
    changes,
    since: iso(history.from),
    replayed,
    unexplained,
    cut_short: history.cutShort,
    differences: grouped(findings.flatMap((one) => ('would' in one ? one : []))).sort(byType),
    cannot_tell: grouped(
      findings.flatMap((one) => ('doubt' in one ? { ...one, why: DOUBTS[one.doubt] } : [])),
    ).sort(byType),
    caveats: caveatsFor(history, next, changes),
  };
}

function changeLine({ key, from, to }: Change): string {
  if (from === 'present' && to === null) return `${key}: removed`;
  return from === null && to === 'present'
    ? `${key}: added`
    : `${key}: ${from ?? 'none'} -> ${to ?? 'none'}`;
}

export function linesOf({
  changes,
  since,
  replayed,
  unexplained,
  cut_short,
  differences,
  cannot_tell,
  caveats,
}: Plan): string[] {
  const section = (title: string, lines: string[]): string[] => [
    title,
    ...(lines.length > 0 ? lines : ['Nothing.']).map((line) => `  ${line}`),
    '',
  ];
  const examples = ({ ids }: Group): string => ids.slice(0, EXAMPLES).join(' ');
  const total = (groups: Group[]): number => groups.reduce((sum, { count }) => sum + count, 0);
  const rows = differences.map((one) => [
    one.type,
    one.channel,
    `${one.count}`,
    one.was,
    one.would,
    examples(one),
  ]);
  const doubts = [...Map.groupBy(cannot_tell, ({ why }) => why)].flatMap(([why, groups]) => [
    why,
    ...table(groups.map((one) => ['', one.type, one.channel, `${one.count}`, examples(one)])),
  ]);
  return [
    ...section('What changes in the catalog', changes.map(changeLine)),
    ...section(
      'What would have gone otherwise',
      rows.length > 0
        ? table([['TYPE', 'CHANNEL', 'COUNT', 'WAS', 'WOULD BE', 'FOR EXAMPLE'], ...rows])
        : [],
    ),
    ...section('What the evidence cannot tell', [...doubts, ...caveats]),
    `Notifications since ${since}${cut_short ? ', cut short by --limit' : ''}: ${replayed}. Would have gone differently: ${total(differences)}. Cannot tell: ${total(cannot_tell)}.`,
    ...(unexplained > 0
      ? [`A replay under the deployed catalog does not match the evidence of ${unexplained}.`]
      : []),
  ];
}
