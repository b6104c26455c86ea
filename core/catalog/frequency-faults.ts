// Checks each topic's `frequencies` against the catalog's digests and types.

import { suggestion } from '../../base/suggestion.ts';
import type { Type } from './compiled.ts';
import { goesInto, INSTANT } from './compiled.ts';
import type { CatalogFault } from './fault.ts';
import type { CheckedCatalog } from './schema.ts';

export function frequencyFaults(catalog: CheckedCatalog, types: Type[]): CatalogFault[] {
  return Object.entries(catalog.topics).flatMap(([topic, { frequencies }]) => {
    if (!frequencies) return [];
    const path = ['topics', topic, 'frequencies'];
    const governed = types.filter((type) => type.topic?.name === topic && type.frequencies);
    if (governed.length === 0) {
      const cause = 'governs nothing. It needs a type of the digest class, with no "into".';
      return { path, cause };
    }
    return frequencies.flatMap((name, place) => {
      const isRepeated = frequencies.indexOf(name) < place;
      const cause = isRepeated
        ? `lists ${name} twice.`
        : whyUseless(name, topic, catalog, governed);
      return cause ? { path, cause } : [];
    });
  });
}

function whyUseless(
  name: string,
  topic: string,
  { digests }: CheckedCatalog,
  governed: Type[],
): string | undefined {
  const names = Object.keys(digests);
  if (name === INSTANT) {
    return names.includes(name) ? `lists ${name}, which is a digest too. Rename that.` : undefined;
  }
  if (!names.includes(name)) {
    const advice = suggestion(name, [INSTANT, ...names]);
    return `lists ${name}, which is neither ${INSTANT} nor listed under digests.${advice}`;
  }
  if (digests[name]?.topic !== topic) {
    return `lists ${name}, whose topic is another, so an opt-out would not stop both.`;
  }
  if (governed.some((type) => goesInto(type, name))) return undefined;
  return `lists ${name}, which shares no channel with the topic's types, so it would stay empty.`;
}
