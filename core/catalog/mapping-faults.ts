// Checks the catalog's `events` against its types, and their examples.

import { suggestion } from '../../base/suggestion.ts';
import type { Data } from '../events/event.ts';
import { valueAt } from '../events/mapping.ts';
import { eventsIn, type Type } from './compiled.ts';
import type { CatalogFault, Path } from './fault.ts';
import type { CheckedCatalog } from './schema.ts';

type EventEntry = CheckedCatalog['events'][string];

export function mappingFaults(catalog: CheckedCatalog, types: Type[]): CatalogFault[] {
  const known = eventsIn({ types });
  return Object.entries(catalog.events).flatMap(([name, entry]) => {
    const path = ['events', name];
    if (!known.includes(name)) {
      return { path, cause: `is the event of no type.${suggestion(name, known)}` };
    }
    const triggered = Object.values(catalog.types).filter(({ event }) => event === name);
    const examples = triggered.map(({ example }) => example);
    return entryFaults(path, entry, examples);
  });
}

function entryFaults(path: Path, entry: EventEntry, examples: Data[]): CatalogFault[] {
  const { to, event_id } = entry;
  if (examples.length > 0 && !to) {
    return [{ path: [...path, 'to'], cause: 'is required, unless the event only cancels.' }];
  }
  const faults: CatalogFault[] = [];

  // A wrong path to the id rejects the event, which is noticed, so the example need not have it.
  if (event_id.startsWith('detail.')) {
    const cause = whyPathIsWrong(event_id, examples);
    if (cause) faults.push({ path: [...path, 'event_id'], cause });
  }
  // A wrong path to an address would skip every mail, and raise no alarm.
  for (const [field, fieldPath] of Object.entries(to ?? {})) {
    const cause = fieldPath && whyPathIsWrong(fieldPath, examples);
    if (cause) faults.push({ path: [...path, 'to', field], cause });
  }
  // These may be absent from an event, so a wrong path would mix tenants or mail the author.
  for (const field of ['tenant', 'except'] as const) {
    const cause = entry[field] && whyPathIsWrong(entry[field], examples);
    if (cause) faults.push({ path: [...path, field], cause });
  }
  return faults;
}

/** An example need not be a whole event, so only one with the path's first step can tell. */
function whyPathIsWrong(path: string, examples: Data[]): string | undefined {
  const [root = ''] = path.split(/[.[]/);
  const withRoot = examples.filter((example) => valueAt(example, root) !== undefined);
  if (withRoot.length === 0) {
    return root === 'detail' ? 'starts inside the detail. Leave out "detail.".' : undefined;
  }
  const isFound = withRoot.some((example) => valueAt(example, path) !== undefined);
  return isFound ? undefined : `is ${path}, which the example lacks.`;
}
