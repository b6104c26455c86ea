import {
  type CompiledCatalog,
  eventsIn,
  securityEvents,
  trackOf,
} from '../../core/catalog/compiled.ts';
import { OWN_SOURCE } from '../../core/events/event.ts';
import { CLIENT_SOURCE } from '../../core/events/limits.ts';
import type { Track } from '../../core/notification/classes.ts';

/** EventBridge's default quota. */
const LONGEST_PATTERN = 2048;

const anythingBut = (...values: string[]): object[] => [{ 'anything-but': values }];

/** Every event of the sources is taken, known or not, so that a misspelt one is seen. */
export function everyEvent(
  catalog: CompiledCatalog,
  track: Track,
  source: unknown[] = anythingBut(OWN_SOURCE),
): object[] {
  const urgent = securityEvents(catalog);
  if (urgent.length === 0) return track === 'security' ? [] : [{ source }];
  const pattern = { source, 'detail-type': track === 'security' ? urgent : anythingBut(...urgent) };
  if (JSON.stringify(pattern).length > LONGEST_PATTERN)
    throw new Error(
      `The names of the catalog's security events do not fit in the ${LONGEST_PATTERN} characters of an EventBridge rule.`,
    );
  return [pattern];
}

/**
 * For a bus that has other traffic: all that the client sends, and the catalog's events from anyone else.
 * Rules fill in the catalog's order, so adding an event at its end moves no other.
 */
export function catalogEvents(catalog: CompiledCatalog, track: Track): object[] {
  const rules: string[][] = [];
  for (const name of eventsIn(catalog).filter((event) => trackOf(catalog, event) === track)) {
    const last = rules.at(-1);
    if (last && JSON.stringify(patternFor(catalog, [...last, name])).length <= LONGEST_PATTERN)
      last.push(name);
    else rules.push([name]);
  }
  return [
    ...everyEvent(catalog, track, [CLIENT_SOURCE]),
    ...rules.map((names) => patternFor(catalog, names)),
  ];
}

function patternFor(catalog: CompiledCatalog, names: string[]): object {
  const branches = new Map<string, { source: unknown[]; 'detail-type': string[] }>();
  for (const name of names) {
    const sources = catalog.events.find(({ event }) => event === name)?.sources;
    const branch = branches.get(`${sources}`) ?? {
      source: sources ?? anythingBut(OWN_SOURCE, CLIENT_SOURCE),
      'detail-type': [],
    };
    branch['detail-type'].push(name);
    branches.set(`${sources}`, branch);
  }
  const [only, ...others] = branches.values();
  return only && others.length === 0 ? only : { $or: [...branches.values()] };
}
