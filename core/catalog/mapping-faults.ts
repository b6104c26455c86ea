import { suggestion } from '../../base/suggestion.ts';
import { valueAt } from '../events/mapping.ts';
import { eventsIn, type Type } from './compiled.ts';
import type { CatalogFault } from './fault.ts';
import type { CheckedCatalog } from './schema.ts';

/** A wrong path to an address would skip every mail and raise no alarm, so the examples check what they can. */
function pathFault(path: string, examples: unknown[]): string | undefined {
  const [root = ''] = path.split(/[.[]/);
  const telling = examples.filter((example) => valueAt(example, root) !== undefined);
  if (telling.length === 0)
    return root === 'detail' ? 'starts inside the detail. Leave out "detail.".' : undefined;
  return telling.some((example) => valueAt(example, path) !== undefined)
    ? undefined
    : `is ${path}, which the example lacks.`;
}

export function mappingFaults(catalog: CheckedCatalog, types: Type[]): CatalogFault[] {
  const known = eventsIn({ types });
  return Object.entries(catalog.events).flatMap(([name, { to, event_id }]) => {
    if (!known.includes(name))
      return {
        path: ['events', name],
        cause: `is the event of no type.${suggestion(name, known)}`,
      };
    const examples = Object.values(catalog.types).flatMap(({ event, example }) =>
      event === name ? example : [],
    );
    if (examples.length > 0 && !to)
      return { path: ['events', name, 'to'], cause: 'is required, unless the event only cancels.' };
    const causes = [
      // A wrong path to the id rejects the event, so it need not be in the example.
      {
        path: ['event_id'],
        cause: event_id.startsWith('detail.') ? pathFault(event_id, examples) : undefined,
      },
      ...Object.entries(to ?? {}).map(([field, path]) => ({
        path: ['to', field],
        cause: path && pathFault(path, examples),
      })),
    ];
    return causes.flatMap(({ path, cause }) =>
      cause ? { path: ['events', name, ...path], cause } : [],
    );
  });
}
