// A topic's label is translated in the catalog, and so is easy to miss when a language is added.

import { closestLanguage } from '../writing/language.ts';
import { type CompiledCatalog, localesOf } from './compiled.ts';
import type { CatalogFault } from './fault.ts';

/** Warns of each topic whose mail is written in a language that its label is not. */
export function untranslatedLabels(catalog: CompiledCatalog): CatalogFault[] {
  return catalog.topics.flatMap(({ name, labels }) => {
    const types = catalog.types.filter((type) => type.topic?.name === name);
    const languages = new Set(types.flatMap((type) => localesOf(catalog, type)));
    const labelled = [catalog.locale, ...Object.keys(labels)];
    const lacking = [...languages].filter((language) => !closestLanguage(language, labelled));
    if (lacking.length === 0) return [];
    const cause =
      `has no label in ${lacking.join(', ')}, so its unsubscribe page is partly in ` +
      `${catalog.locale}. Add locales: { ${lacking[0]}: { label: … } }.`;
    return [{ path: ['topics', name], cause, isWarning: true }];
  });
}
