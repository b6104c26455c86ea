// Compiles what an entry writes for one channel, in all its languages.

import { hashOfContent } from '../../base/hash.ts';
import type { Parts } from '../../channels/templates.ts';
import { OWN_PREFIX, UNSUBSCRIBE } from '../words/own.ts';
import { findIn } from '../writing/filters/translate.ts';
import { closestVariant } from '../writing/language.ts';
import type { Library } from '../writing/settings.ts';
import type { ChannelTemplates } from './compiled.ts';
import type { CatalogFault } from './fault.ts';
import { messagesFor, type UseIn } from './message-uses.ts';
import type { Partials, Reach } from './partials.ts';
import { liquidOf, type Source } from './source.ts';
import type { MessageSource } from './templates.ts';

export interface CompiledChannel {
  compiled: ChannelTemplates;
  uses: UseIn[];
  faults: CatalogFault[];
}

interface Surroundings extends Pick<Library, 'messages' | 'locale'> {
  partials: Partials;
  /** For email: its envelope's templates, and whatever else decides how its mail looks. */
  mail?: { envelope: Source[]; settings: unknown };
}

/** `written` has the channel's own templates, and those of each of its `locales`. */
export function compileChannel(written: MessageSource[], around: Surroundings): CompiledChannel {
  const { partials, mail, messages, locale } = around;
  const reachByLocale = new Map<string, Reach>();
  const partsByLocale: Record<string, Parts> = {};
  for (const { locale: tag, parts } of written) {
    reachByLocale.set(tag, partials.reachOf([...parts.values(), ...(mail?.envelope ?? [])]));
    partsByLocale[tag] = liquidOf(parts);
  }
  const reaches = [...reachByLocale.values()];
  const { '': templates = {}, ...locales } = partsByLocale;
  const candidates = Object.entries(languagesOf(reachByLocale, around));

  const usesIn = (language: string, tag: string): UseIn[] =>
    (reachByLocale.get(tag)?.messages ?? []).map((use) => ({ ...use, language }));
  const uses = [
    ...usesIn(locale, ''),
    ...candidates.flatMap(([language, tag]) => usesIn(language, tag)),
  ];
  // With none of its keys translated, a message would be English with a foreign date and direction.
  const isWrittenIn = ([language, tag]: [string, string]): boolean =>
    tag !== '' ||
    usesIn(language, tag).some(
      ({ name }) =>
        name === undefined || (!name.startsWith(OWN_PREFIX) && findIn(messages, name, language)),
    );
  const languages = Object.fromEntries(candidates.filter(isWrittenIn));

  const usedPartials = liquidOf(new Map(reaches.flatMap((reach) => [...reach.partials])));
  const usedMessages = messagesFor(uses, messages, (key) => Boolean(mail) && key === UNSUBSCRIBE);
  const withWords = Object.entries(usedMessages).filter(([, all]) => Object.keys(all).length > 0);
  const allLiquid = [partsByLocale, usedPartials];
  return {
    compiled: {
      templates,
      locales,
      languages,
      partials: Object.keys(usedPartials),
      printsLink: /(preferences|unsubscribe|leave)_url/.test(JSON.stringify(allLiquid)),
      version: hashOfContent([allLiquid, withWords, locale, languages, mail?.settings]),
    },
    uses,
    faults: reaches.flatMap((reach) => reach.faults),
  };
}

/** A translation file counts only where the templates that its readers would get use `t`. */
function languagesOf(
  reachByLocale: Map<string, Reach>,
  { messages, locale }: Surroundings,
): ChannelTemplates['languages'] {
  const tags = [...reachByLocale.keys()].filter(Boolean);
  const languages = Object.fromEntries(tags.map((tag) => [tag, tag]));
  const ofLocale = closestVariant(locale, Object.keys(messages));
  for (const language of Object.keys(messages)) {
    if (language === ofLocale) continue;
    const closest = closestVariant(language, [...tags, locale]);
    const tag = tags.find((one) => one === closest) ?? '';
    const uses = reachByLocale.get(tag)?.messages ?? [];
    if (uses.some(({ name }) => !name?.startsWith(OWN_PREFIX))) languages[language] = tag;
  }
  return languages;
}
