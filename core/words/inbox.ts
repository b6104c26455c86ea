// The component's words alone. own.ts lists the languages too, but whole, and a browser would then
// load the pages' words as well.

import { inbox as ar } from './languages/ar.ts';
import { inbox as de } from './languages/de.ts';
import { inbox as en } from './languages/en.ts';
import { inbox as es } from './languages/es.ts';
import { inbox as fr } from './languages/fr.ts';
import { inbox as it } from './languages/it.ts';
import { inbox as ja } from './languages/ja.ts';
import { inbox as ko } from './languages/ko.ts';
import { inbox as nl } from './languages/nl.ts';
import { inbox as pt } from './languages/pt.ts';
import { inbox as zhHans } from './languages/zh-Hans.ts';
import { inbox as zhHant } from './languages/zh-Hant.ts';

export const INBOX_WORDS = {
  en,
  ko,
  ja,
  'zh-Hans': zhHans,
  'zh-Hant': zhHant,
  de,
  fr,
  es,
  pt,
  it,
  nl,
  ar,
};
