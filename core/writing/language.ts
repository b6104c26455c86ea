// Picks a language for a reader. Every tag here is in its canonical form.

import { match } from '@formatjs/intl-localematcher';
import { remembered } from './remembered.ts';
import type { Reader } from './settings.ts';

const UNKNOWN = 'und';

const inFull = remembered((tag: string) => new Intl.Locale(tag).maximize());

/** As `de` and `de-AT` are, and `zh-Hans` and `zh-Hant` are not. */
export function isSameWriting(a: string, b: string): boolean {
  return inFull(a).language === inFull(b).language && inFull(a).script === inFull(b).script;
}

function closestInCldr(wanted: string, offered: string[]): string | undefined {
  const closest = offered.length > 0 ? match([wanted], offered, UNKNOWN) : UNKNOWN;
  return offered.includes(closest) ? closest : undefined;
}

/** The closest in the same language, even in another script: `zh-TW` finds `zh`. */
export function closestVariant(wanted: string, offered: string[]): string | undefined {
  if (offered.includes(wanted)) return wanted;
  const variants = offered.filter((tag) => inFull(tag).language === inFull(wanted).language);
  const closest = closestInCldr(wanted, variants) ?? variants[0];
  // To CLDR, pt is pt-BR. But whoever wrote both meant pt for every other region.
  const isTwin = (tag: string): boolean => `${inFull(tag)}` === `${inFull(closest ?? UNKNOWN)}`;
  return variants.find((tag) => wanted.startsWith(`${tag}-`) && isTwin(tag)) ?? closest;
}

/** Failing a variant, another language that CLDR expects the reader to know: `nb` finds `no`. */
export function closestLanguage(wanted: string, offered: string[]): string | undefined {
  return closestVariant(wanted, offered) ?? closestInCldr(wanted, offered);
}

/** Dates and numbers follow the user's region, if the text is in their language. */
export function localeOfFormats({ language, locale }: Omit<Reader, 'timeZone'>): string {
  if (!locale || !isSameWriting(language, locale)) return language;
  const isMoreExact = locale.includes('-');
  return isMoreExact ? locale : language;
}

/** `getTextInfo` was a property before Node 22. */
interface TextInfo {
  getTextInfo?(): { direction: Direction };
  textInfo?: { direction: Direction };
}

export type Direction = 'ltr' | 'rtl';

export function directionOf(language: string): Direction {
  const locale = inFull(language) as TextInfo;
  return (locale.getTextInfo?.() ?? locale.textInfo)?.direction ?? 'ltr';
}
