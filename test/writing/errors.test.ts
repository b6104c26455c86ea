import { Catalog } from '../../lib/catalog.ts';
import { oneMail, shop } from './shop.ts';

/** The template begins on line 10. */
const withText = (text) => `from: a@example.com
types:
  mail:
    event: mail
    class: transactional
    example: { a: 1 }
    channels:
      email:
        subject: S
        text: ${text.replaceAll('\n', '\n          ')}
`;

test.each([
  ['|\n{{ data.a }}\n\n{{ data.b }}', 13],
  ['|-\n{% liquid\n  assign a = 1\n  assign b = a | shout\n%}', 13],
  ['>\none {{ data.a }}\ntwo\n{{ data.a }} {{ data.b }}', 13],
  ['"{{ data.a }}\\n\\n\n{{ data.b }}"', 11],
  ['"a\\n\\n{{ data.b }}"', 10],
  ['|\n{% if data.no %}\n{{ dta.a }}\n{% endif %}', 12],
  ['|\na\n{% if data.a %}\nb', 12],
])('a fault in the inline template %j is on line %d', (text, line) => {
  expect(shop(withText(text)).faults).toMatch(
    new RegExp(`^catalog.yaml:${line} types.mail.channels.email.text `),
  );
});

test.each([
  [
    oneMail({ text: 'x', cc: 'b@example.com' }),
    'email.cc is not supported here. The keys here are subject, text, html.',
  ],
  [
    oneMail({ text: 'x', body: 'x' }),
    'email.body is not supported here. The keys here are subject, text, html.',
  ],
  [
    oneMail({ text: 'x', replyTo: 'b@example.com' }),
    'email.replyTo is not supported here. It belongs under types.mail.',
  ],
  [
    oneMail({ text: 'x' }, {}, { messages: 'x' }),
    'mail.messages is not supported here. It belongs at the top.',
  ],
  [oneMail({ text: 'x' }, {}, { label: 'x' }), /mail.label is not supported here.$/],
])('a key that is not supported is called that (%#)', (types, fault) => {
  expect(shop({ types }).faults).toMatch(fault);
});

test.each([
  ['{{ user.name | default: &quot;there&quot; }}', /has &quot; inside .* React Email/],
  ['{{ &#x27;a&#x27; | t }}', /has &#x27; inside .* React Email/],
  ['{% if data.a &gt; 1 %}x{% endif %}', /has &gt; inside .* React Email/],
  ['{{#each items}}x{{/each}}', /is Handlebars or Mustache/],
  ['{{ . }}', /is Handlebars or Mustache/],
  ['{{{ body }}}', /is Handlebars or Mustache/],
  ['{{ "&quot;" }}{% comment %}{{#each}}{% endcomment %}{% raw %}{{#a}}{% endraw %}', /^$/],
])('%s gets its hint', (html, hint) => {
  expect(shop({ types: oneMail({ html }, { a: 1 }) }).faults).toMatch(hint);
});

test('an example is held to the limits of an event', () => {
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);
  const compile = (example) => () =>
    Catalog.fromObject({ from: 'a@example.com', types: oneMail({ text: 'x' }, example) });
  expect(compile(nested(32))).not.toThrow();
  for (const levels of [33, 50_000]) {
    expect(compile(nested(levels))).toThrow(
      'example would be refused in an event: data is nested more than 32',
    );
  }
  expect(compile({ a: 'x'.repeat(40_000) })).toThrow('data is larger than 32 KB');
});

test('HTML that Gmail would clip is warned of', () => {
  const warningsFor = (kilobytes) =>
    shop(
      { types: oneMail({ html: { file: 'a.html' } }) },
      { 'a.html': 'é'.repeat(kilobytes * 512) },
    ).warnings;
  expect(warningsFor(102)).toEqual([]);
  expect(warningsFor(103)).toEqual([
    'a.html:1 types.mail.channels.email.html comes to 103 KB, and Gmail clips at 102 KB.',
  ]);
});

test('a digest is tried with an item of each of its types, alone and together, in each language', () => {
  const into = (example) => ({ event: 'e', class: 'digest', topic: 'n', into: 'daily', example });
  const faultsFor = (text, german = 'x') =>
    shop({
      topics: { n: { label: 'N', subscribedByDefault: true } },
      types: { liked: into({ who: 'a' }), replied: into({ text: 'b' }) },
      digests: {
        daily: {
          when: { daily: '09:00' },
          topic: 'n',
          channels: { email: { subject: 'S', text } },
          locales: { de: { email: { subject: 'S', text: german } } },
        },
      },
    }).faults;
  const each = (body) => `{% for item in items %}${body}{% endfor %}`;
  expect(faultsFor(each('{{ item.data.who | default: item.type }}'))).toBe('');
  expect(faultsFor(each('{{ item.data.who }}'))).toMatch(
    /^[^\n]*the example of replied lacks[^\n]*$/,
  );
  expect(faultsFor('x', each('{{ item.data.text }}'))).toMatch(
    /locales.de.* the example of liked lacks/,
  );
  expect(faultsFor('{% if total > 1 %}{{ data.more }}{% endif %}')).toMatch(/uses data.more/);
});
