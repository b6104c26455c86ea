import fc from 'fast-check';
import { parseLocale } from '../../core/people/user.ts';
import { INBOX_WORDS } from '../../core/words/inbox.ts';
import { OWN_WORDS } from '../../core/words/own.ts';
import { parseMessage, placeholdersIn } from '../../core/writing/filters/translate.ts';
import { closestLanguage } from '../../core/writing/language.ts';
import { spaced, text } from './render.ts';
import { oneMail, shop } from './shop.ts';

test.each([
  ['zh-TW', ['en', 'zh', 'zh-Hant'], 'zh-Hant'],
  ['zh-TW', ['en', 'zh'], 'zh'],
  ['zh-HK', ['zh-CN', 'zh-TW'], 'zh-TW'],
  ['nb', ['en', 'no'], 'no'],
  ['es-MX', ['es', 'es-419'], 'es-419'],
  ['en-AU', ['en', 'en-GB'], 'en-GB'],
  ['pt-PT', ['pt-BR', 'pt'], 'pt'],
  ['de', ['en', 'de-DE'], 'de-DE'],
  ['uk', ['en', 'ru'], undefined],
])('a reader of %s, offered %j, gets %s', (wanted, offered, expected) => {
  expect(closestLanguage(wanted, offered)).toBe(expected);
});

test('any locale that a profile can hold gets some language, with its formats', () => {
  const subtags = [
    'und',
    'zh',
    'sr',
    'no',
    'iw',
    'tlh',
    'qaa',
    'en',
    'root',
    'Latn',
    'Hant',
    'Zzzz',
    'TW',
    'ZZ',
    '419',
    'valencia',
    'u-ca-hebrew',
    'u-nu-none',
    'u-hc-h11',
    't-de',
    'x-a',
  ];
  const typed = fc.array(fc.constantFrom(...subtags), { minLength: 1, maxLength: 4 });
  const locales = fc
    .sample(typed, { seed: 1, numRuns: 3000 })
    .flatMap((parts) => parseLocale(parts.join('-')) ?? []);
  expect(locales.length).toBeGreaterThan(500);
  for (const locale of locales) {
    const language = closestLanguage(locale, Object.keys(OWN_WORDS)) ?? 'en';
    const source = "{{ 'postroom.save' | t }}{{ 1 | money: 'EUR' }}{{ 'now' | date: '%c %B' }}";
    expect([locale, text(source, {}, { language, locale }).fault]).toEqual([locale, undefined]);
  }
});

const EN = { seats: { count: '{n, plural, one {# seat} other {# seats}}' }, thanks: 'Thanks' };
const DE = { seats: { count: '{n, plural, one {# Platz} other {# Plätze}}' }, thanks: 'Grüße' };
const TEXT = "{{ 'seats.count' | t: n: data.n }}|{{ 'thanks' | t }}|{{ 1.5 | number }}";

const shopWith = (files, rest = {}, email = { text: TEXT }) =>
  shop(
    { messages: 'm/{locale}.json', types: oneMail(email, { n: 1 }), ...rest },
    { 'm/en.json': EN, ...files },
  );

describe('a reader gets', () => {
  const { mail, warnings } = shopWith({
    'm/de.json': DE,
    'm/de-AT.json': { thanks: 'Servus' },
    'm/fr.json': { thanks: 'Merci' },
    'm/ja.json': {},
  });

  test.each([
    [undefined, 1, '1 seat|Thanks|1.5'],
    ['de-DE', 1000, '1.000 Plätze|Grüße|1,5'],
    ['de-CH', '1', '1 Platz|Grüße|1.5'],
    ['de-AT', 2, '2 Plätze|Servus|1,5'],
    // In French 0 is singular, but this message is English.
    ['fr', 0, '0 seats|Merci|1,5'],
    ['ja', 2, '2 seats|Thanks|1.5'],
    ['pl', 2, '2 seats|Thanks|1.5'],
  ])('in %s, for %j: %s', (locale, n, expected) => {
    expect(mail({ n }, { locale }).text).toBe(expected);
  });

  test('and what a language lacks is listed', () => {
    expect(warnings).toEqual([
      'm/ja.json:1 messages has a file with nothing translated yet.',
      'm/fr.json:1 messages in fr lack seats.count. Its readers get en there.',
    ]);
  });
});

test('messages count only for templates that use t, and mix with locales', () => {
  const plain = shopWith({ 'm/de.json': DE }, {}, { text: '{{ locale }} {{ 1.5 | number }}' });
  expect(plain.mail({}, { locale: 'de' }).text).toBe('en 1.5');
  expect(plain.compiled.messages).toEqual({ de: {}, en: {} });

  const locales = { de: { email: { subject: 'S', text: "Hallo, {{ 'thanks' | t }}" } } };
  const types = oneMail({ text: "{{ 'thanks' | t }} {{ direction }}" }, {}, { locales });
  const { mail } = shopWith({ 'm/de-DE.json': DE, 'm/he.json': { thanks: 'תודה' } }, { types });
  const texts = ['de-DE', 'de-AT', 'he', 'en'].map((locale) => mail({}, { locale }).text);
  expect(texts).toEqual(['Hallo, Grüße', 'Hallo, Grüße', 'תודה rtl', 'Thanks ltr']);
});

test("the catalog's locale is the default, whatever the file for it is called", () => {
  const { mail } = shopWith({ 'm/de_DE.json': DE }, { locale: 'de' });
  expect([undefined, 'pl', 'en-GB'].map((locale) => mail({ n: 2 }, { locale }).text)).toEqual([
    '2 Plätze|Grüße|1,5',
    '2 Plätze|Grüße|1,5',
    '2 seats|Thanks|1.5',
  ]);
});

test.each([
  ['{at, date, long} {at, time, short}', { at: '2027-03-04T23:30:00Z' }, '5. März 2027 00:30'],
  ['{at, date, long}', { at: 'soon' }, /is not a date/],
  ['{n, number, ::currency/EUR}', { n: '19.9' }, '19,90 €'],
  ['{n, plural, =0 {keine} other {#}}', { n: '0.0' }, 'keine'],
  ['{n, plural, other {#}}', { n: '1,999' }, /needs a number/],
  ['{n, plural, other {#}}', { n: null }, /needs a number/],
  ['{n, select, true {ja} other {nein}}', { n: true }, 'ja'],
  ['{n, select, a {ja} other {nein}}', { n: 'constructor' }, 'nein'],
  ['{n}', { n: '{at} {{ 1 }}' }, '{at} {{ 1 }}'],
  ['{at, date}{n, number}.', { at: null, n: null }, '.'],
  ['{n}', { n: { a: 1 } }, /is an object/],
  ['{other}', {}, /gives no other, and the message in de needs it/],
])('the message %s, with %j, gives %s', (message, data, expected) => {
  const reader = { language: 'de', timeZone: 'Europe/Berlin', messages: { de: { m: message } } };
  const result = text("{{ 'm' | t: n: data.n, at: data.at }}", { n: 0, at: 0, ...data }, reader);
  expect(spaced(result)).toEqual(
    typeof expected === 'string' ? expected : expect.stringMatching(expected),
  );
});

test('a key may come from the data, and a fault then does not hold it', () => {
  const { mail } = shopWith(
    {},
    { types: oneMail({ text: '{{ data.key | t }}' }, { key: 'thanks' }) },
  );
  expect(mail({ key: 'thanks' }).text).toBe('Thanks');
  for (const key of ['secret', 'constructor']) {
    expect(mail({ key }).fault.cause).toBe(
      'prints {{ data.key | t }}, which names a message that en lacks',
    );
  }
});

describe('a translation file', () => {
  const clean = JSON.stringify(DE, null, 2);
  const flat = { 'seats.count': DE.seats.count, thanks: DE.thanks };
  const compiledWith = (files, rest) => shopWith(files, rest).compiled;
  const expected = compiledWith({ 'm/de.json': clean });

  test.each([
    ['from Notepad', `\ufeff${clean.replaceAll('\n', '\r\n')}\r\n`],
    ['with tabs', JSON.stringify(DE, null, '\t')],
    ['on one line, with escapes', JSON.stringify(DE).replace('ü', '\\u00fc')],
    ['with flat keys', flat],
    ['in another order', { thanks: DE.thanks, seats: DE.seats }],
    ['with keys that are not translated yet', { ...DE, new: '', newer: null, group: {} }],
  ])('%s gives the same catalog as a clean one', (_, content) => {
    expect(expected.messages.de.thanks).toBe('Grüße');
    expect(compiledWith({ 'm/de.json': content })).toEqual(expected);
  });

  test('may be named in any letter case, or be in a folder for its language', () => {
    expect(compiledWith({ 'm/DE.json': DE, 'm/README.md': 'x', 'm/._de.json': 'x' })).toEqual(
      expected,
    );
    const inFolders = { 'm/en/mail.json': EN, 'm/de/mail.json': DE, 'm/fr/app.json': {} };
    expect(compiledWith(inFolders, { messages: 'm/{locale}/mail.json' })).toEqual(expected);
  });

  test("whose text is empty, as Crowdin leaves it, falls back to the catalog's locale", () => {
    const { mail } = shopWith({ 'm/de.json': { ...DE, thanks: '' } });
    expect(mail({ n: 1 }, { locale: 'de' }).text).toBe('1 Platz|Thanks|1,5');
  });

  test.each([
    [Buffer.from(`\ufeff${clean}`, 'utf16le'), 'cannot read m/de.json: it is not UTF-8'],
    [Buffer.from(clean, 'latin1'), 'cannot read m/de.json: it is not UTF-8'],
    ['', 'm/de.json:1 messages has a file that is not valid JSON'],
    ['{\n"thanks": "a",\n}', 'm/de.json:3 messages has a file that is not valid JSON'],
    ['{\n// note\n"thanks": "a"}', 'm/de.json:2 messages has a file that is not valid JSON'],
    ['{\n\n"thanks": „a“\n}', 'm/de.json:3 messages has a file that is not valid JSON'],
    ['{"thanks": "a",\n"thanks": "b"}', 'm/de.json:2 thanks is there twice.'],
    [{ ...flat, ...DE }, 'seats.count is there twice.'],
    [[DE], 'has a file that is not an object of keys'],
    [{ thanks: ['a'] }, 'm/de.json:2 thanks must be text'],
    [{ de: DE }, 'none of the keys of m/en.json. It begins with de.seats.count'],
    [{ thanks: { message: 'a', description: 'b' } }, 'It begins with thanks.message'],
    [{ thanks: 'Hallo {{name}}' }, 'An argument has single braces'],
    [
      { thanks: '{n, plural, one {a}}' },
      'm/de.json:2 thanks is not valid ICU MessageFormat: missing other clause',
    ],
    [{ thanks: "Merci d'{n}" }, 'where ICU takes the apostrophe for a quote'],
    [
      { thanks: 'Danke, {name}' },
      'm/de.json:2 thanks uses {name}, which types.mail.channels.email.text does not give.',
    ],
    [{ thanks: '{n, date, dd. MMMM}' }, 'has the style "dd. MMMM", which must be short,'],
    [{ thanks: '{n, number, currency}' }, 'a skeleton such as ::currency/EUR'],
    [{ thanks: '{n, plural, one {a} other {}}' }, 'has nothing in its "other" form'],
    [{ ...DE, postroom: { unsubscibe: 'x' } }, 'Did you mean postroom.unsubscribe?'],
    [{ ...DE, postroom: { unsubscribeFrom: '{thema}' } }, 'uses thema, and may have only {topic}.'],
    [`${'{"a":'.repeat(5000)}"x"${'}'.repeat(5000)}`, 'more than 32 levels deep'],
  ])('that cannot be used is refused with the cause (%#)', (content, cause) => {
    expect(shopWith({ 'm/de.json': content }).faults).toContain(cause);
  });

  test.each([
    [{ 'm/de - Copy.json': DE }, {}, '"de - Copy" is not a language tag'],
    [{ 'm/index.json': DE }, {}, '"index" is not a language tag'],
    [{ 'm/pt-BR.json': EN, 'm/pt_BR.json': EN }, {}, 'has two files for pt-BR'],
    [{}, { messages: 'other/{locale}.json' }, 'messages matches no file'],
    [{}, { messages: 'm/*.json' }, 'with {locale} in it once'],
    [{}, { messages: undefined }, 'uses t, and the catalog has no messages.'],
    [{}, { locale: 'de' }, "uses the message thanks, which the catalog's locale, de, lacks."],
  ])('that cannot be placed is refused with the cause (%#)', (files, rest, cause) => {
    expect(shopWith(files, rest).faults).toContain(cause);
  });

  test('that lacks a plural form of its language is warned of', () => {
    const pl = {
      thanks: 'Dzięki',
      seats: { count: '{n, plural, one {# miejsce} other {# miejsca}}' },
    };
    expect(shopWith({ 'm/pl.json': pl }).warnings).toEqual([
      'm/pl.json:4 seats.count has no "many" or "few" form for n, which pl needs.',
    ]);
  });
});

test.each([
  [{ hi: 'Hallo' }, 'm/de.json:2 hi lacks {name}, which the original has.'],
  [
    { hi: '<b>Hallo</b> {name}' },
    'hi has </b>, which shows as it is unless the key ends in _html.',
  ],
  [{ bye_html: '<b>Tschüs' }, 'bye_html lacks </b>, which the original has.'],
])('the translation %j is warned of', (de, warning) => {
  const en = { ...EN, hi: 'Hi {name}', bye_html: '<b>Bye</b>' };
  const { warnings } = shopWith({ 'm/en.json': en, 'm/de.json': { ...de, ...DE } });
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

test('a template that gives too little, or a default too late, is told so', () => {
  const files = { 'm/en.json': { hi: 'Hi {name}' } };
  expect(shopWith(files, {}, { text: "{{ 'hi' | t }}" }).faults).toContain(
    'text does not give {name} to the message hi.',
  );
  expect(
    shopWith(files, {}, { text: "{{ 'hi' | t: name: user.name | default: 'x' }}" }).warnings,
  ).toEqual([expect.stringContaining('replaces the whole message')]);
});

test("a mail with none of its keys in the reader's language is wholly in the default one", () => {
  const files = { 'm/he.json': { thanks: 'תודה' } };
  const email = { text: "{{ 'seats.count' | t: n: 1 }} {{ locale }} {{ direction }}" };
  const { mail, warnings } = shopWith(files, {}, email);
  expect(mail({}, { locale: 'he' }).text).toBe('1 seat en ltr');
  expect(warnings).toEqual([expect.stringContaining('in he lack seats.count')]);
});

test("a topic's label is asked for in each language of its mail, and in no other", () => {
  const topic = (locales) => ({ label: 'News', subscribedByDefault: true, locales });
  const types = oneMail({ text: TEXT }, { n: 1 }, { topic: 'news' });
  const warningsFor = (locales) =>
    shopWith({ 'm/de-AT.json': DE }, { types, topics: { news: topic(locales), unused: topic({}) } })
      .warnings;
  expect(warningsFor({})).toEqual([expect.stringContaining('topics.news has no label in de-AT,')]);
  expect(warningsFor({ de: { label: 'Neues' } })).toEqual([]);
});

test('a language that we have no footer for is warned of', () => {
  const topics = { news: { label: 'News', subscribedByDefault: true } };
  const warningsFor = (sv) => shopWith({ 'm/sv.json': sv, 'm/de.json': DE }, { topics }).warnings;
  expect(warningsFor(EN)).toEqual([
    expect.stringContaining('topics need a footer and pages in sv,'),
  ]);
  expect(warningsFor({ ...EN, 'postroom.unsubscribe': 'Avsluta' })).toEqual([]);
});

test('a misspelt key is found in a branch that the example does not take', () => {
  const email = { text: "{% if data.no %}{{ 'thank' | t }}{% endif %}" };
  expect(shopWith({}, {}, email).faults).toContain('en, lacks. Did you mean thanks?');
});

test('the example is tried in every language', () => {
  const de = { ...DE, thanks: '{n, date}' };
  const email = { text: "{{ 'thanks' | t: n: data.n }}" };
  expect(shopWith({ 'm/de.json': de }, {}, email).faults).toMatch(
    /is not a date.* for a reader of de/,
  );
});

test('template_version changes with a message that the type uses, and with no other', () => {
  const version = (de) => shopWith({ 'm/de.json': de }).compiled.types[0].templateVersion;
  expect(version({ ...DE, thanks: 'Danke' })).not.toBe(version(DE));
  expect(version({ ...DE, unused: 'x' })).toBe(version(DE));
});

describe("Postroom's own words", () => {
  test('are all there in each language, with the same arguments', () => {
    const argumentsIn = (words) =>
      Object.entries(words).map(([key, message]) => [
        key,
        placeholdersIn(parseMessage(message))
          .map(({ value }) => value)
          .sort(),
      ]);
    const languages = 'en ko ja zh-Hans zh-Hant de fr es pt it nl ar'.split(' ');
    expect([Object.keys(OWN_WORDS), Object.keys(INBOX_WORDS)]).toEqual([languages, languages]);
    const english = Object.fromEntries(argumentsIn(OWN_WORDS.en));
    const notOfChannels = Object.keys(english).filter((key) => !key.includes('.channels.'));
    for (const words of Object.values(OWN_WORDS)) {
      expect(english).toMatchObject(Object.fromEntries(argumentsIn(words)));
      expect(Object.keys(words)).toEqual(expect.arrayContaining(notOfChannels));
    }
  });

  test("make a footer in the mail's language, and messages can replace or add them", () => {
    const own = (unsubscribe) => ({ ...EN, postroom: { unsubscribe } });
    const { mail } = shopWith(
      {
        'm/de.json': DE,
        'm/fr-FR.json': own('Stop <ici>'),
        'm/pl.json': own('Wypisz się'),
        'm/sv.json': EN,
        'm/zh-CN.json': own('不要了'),
        'm/zh-TW.json': EN,
      },
      {},
      { text: TEXT, html: '<p>x</p>' },
    );
    const sent = (locale) => mail({ n: 1 }, { locale }, { unsubscribe_url: 'URL' });
    const words = ['de-AT', 'fr', 'pl', 'sv', 'zh', 'zh-TW', 'ko'].map(
      (locale) => /\n\n(.*): URL/.exec(sent(locale).text)[1],
    );
    expect(words).toEqual([
      'Abbestellen',
      'Stop <ici>',
      'Wypisz się',
      'Unsubscribe',
      '不要了',
      '取消訂閱',
      'Unsubscribe',
    ]);
    expect(sent('fr').html).toContain('>Stop &lt;ici&gt;</a>');
  });
});
