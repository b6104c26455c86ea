// Postroom's own words as messages, under the keys by which a catalog can replace them.

import { CHANNELS, channelSpec } from '../../channels/specs.ts';
import type { Messages } from '../writing/settings.ts';
import * as ar from './languages/ar.ts';
import * as de from './languages/de.ts';
import * as en from './languages/en.ts';
import * as es from './languages/es.ts';
import * as fr from './languages/fr.ts';
import * as it from './languages/it.ts';
import * as ja from './languages/ja.ts';
import * as ko from './languages/ko.ts';
import * as nl from './languages/nl.ts';
import * as pt from './languages/pt.ts';
import * as zhHans from './languages/zh-Hans.ts';
import * as zhHant from './languages/zh-Hant.ts';

export const OWN_PREFIX = 'postroom.';
const CHANNEL_PREFIX = `${OWN_PREFIX}channels.`;
export const INBOX_PREFIX = `${OWN_PREFIX}inbox.`;

export const UNSUBSCRIBE = `${OWN_PREFIX}unsubscribe`;

type Words = Record<string, string>;

function asMessages({
  pages,
  channels,
  inbox,
}: Record<'pages' | 'channels' | 'inbox', Words>): Words {
  const under = (prefix: string, words: Words): [string, string][] =>
    Object.entries(words).map(([key, text]) => [prefix + key, text]);
  return Object.fromEntries([
    ...under(OWN_PREFIX, pages),
    ...under(CHANNEL_PREFIX, channels),
    ...under(INBOX_PREFIX, inbox),
  ]);
}

const channels = Object.fromEntries(CHANNELS.map((name) => [name, channelSpec(name).label]));

const LANGUAGES = {
  en: { ...en, channels },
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

export const OWN_WORDS: Messages = Object.fromEntries(
  Object.entries(LANGUAGES).map(([language, words]) => [language, asMessages(words)]),
);
