// The patterns of the EventBridge rules that put a track's events on its queue.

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

const fits = (pattern: object): boolean => JSON.stringify(pattern).length <= LONGEST_PATTERN;

/** For Postroom's own bus: every event but its own outcomes. */
export function ownBusPatterns(catalog: CompiledCatalog, track: Track): object[] {
  return everyEventFrom(anythingBut(OWN_SOURCE), catalog, track);
}

/**
 * For a bus that has other traffic: all that the client sends, and the catalog's events from anyone
 * else. Rules fill in the catalog's order, so adding an event at its end moves no other.
 */
export function sharedBusPatterns(catalog: CompiledCatalog, track: Track): object[] {
  const names = eventsIn(catalog).filter((event) => trackOf(catalog, event) === track);
  const namesByRule: string[][] = [];
  for (const name of names) {
    const last = namesByRule.at(-1);
    if (last && fits(patternFor(catalog, [...last, name]))) last.push(name);
    else namesByRule.push([name]);
  }
  return [
    ...everyEventFrom([CLIENT_SOURCE], catalog, track),
    ...namesByRule.map((inRule) => patternFor(catalog, inRule)),
  ];
}

/** Takes an event whether or not the catalog knows it, so that a misspelt one is seen. */
function everyEventFrom(source: unknown[], catalog: CompiledCatalog, track: Track): object[] {
  const security = securityEvents(catalog);
  if (security.length === 0) return track === 'security' ? [] : [{ source }];
  const detailType = track === 'security' ? security : anythingBut(...security);
  const pattern = { source, 'detail-type': detailType };
  if (!fits(pattern)) {
    throw new Error(
      "The names of the catalog's security events do not fit " +
        `in the ${LONGEST_PATTERN} characters of an EventBridge rule.`,
    );
  }
  return [pattern];
}

/** Events that have the same `sources` share a branch of the pattern. */
function patternFor(catalog: CompiledCatalog, names: string[]): object {
  const branches = new Map<string, { source: unknown[]; 'detail-type': string[] }>();
  for (const name of names) {
    const sources = catalog.events.find(({ event }) => event === name)?.sources;
    const key = String(sources);
    const branch = branches.get(key) ?? {
      source: sources ?? anythingBut(OWN_SOURCE, CLIENT_SOURCE),
      'detail-type': [],
    };
    branch['detail-type'].push(name);
    branches.set(key, branch);
  }
  const [first, ...others] = branches.values();
  if (first && others.length === 0) return first;
  return { $or: [...branches.values()] };
}
