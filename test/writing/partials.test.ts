import { needsLinks } from '../../core/writing/message.ts';
import { oneMail, shop } from './shop.ts';

const shopWith = (html, files, rest = {}) =>
  shop({ partials: 'p', types: oneMail({ html }, { url: 'u', rows: [1] }), ...rest }, files);

test('a partial gets its arguments and the variables of the mail, and escapes once', () => {
  const files = {
    'p/button.liquid': '<a href="{{ url }}">{{ label | default: user.name | escape | strip }}</a>',
    'p/parts/row.html': "<li>{{ row }}{% render 'button', url: row, label: 'Go' %}</li>",
  };
  const html = "{% render 'button', url: data.url %}{% render 'parts/row' for data.rows as row %}";
  expect(shopWith(html, files).mail({ url: '"', rows: ['<'] }, { name: 'A & B' }).html).toBe(
    '<a href="&#34;">A &amp; B</a><li>&lt;<a href="&lt;">Go</a></li>',
  );
});

test('a link that only a partial prints is made', () => {
  const needs = (partial) =>
    needsLinks(shopWith("{% render 'a' %}", { 'p/a.liquid': partial }).compiled.types[0], 'email');
  expect([needs('{{ preferences_url }}'), needs('x')]).toEqual([true, false]);
});

test('template_version changes with a partial that the type reaches, and with no other', () => {
  const version = (b, unused) => {
    const files = { 'p/a.liquid': "{% render 'b' %}", 'p/b.liquid': b, 'p/c.liquid': unused };
    return shopWith("{% render 'a' %}", files).compiled.types[0].templateVersion;
  };
  expect(version('1', '1')).not.toBe(version('2', '1'));
  expect(version('1', '1')).toBe(version('1', '2'));
});

test.each([
  [
    "{% if data.no %}{% render 'buton' %}{% endif %}",
    { 'p/button.liquid': 'x' },
    'Did you mean button?',
  ],
  ['{% render data.url %}', {}, 'must name its partial in quotes'],
  ["{% render 'a{{ data.url }}' %}", {}, 'must name its partial in quotes'],
  ["{% render '../catalog.yaml' %}", {}, 'which is outside p.'],
  ["{% render 'a' %}", { 'p/a.html': 'x', 'p/a.txt': 'x' }, 'could be a.html or a.txt'],
  [
    "{% render 'a' %}",
    { 'p/a.html': "{% render 'b' %}", 'p/b.html': "\n{% render 'a' %}" },
    'p/b.html:2 partials.b renders a, which is already rendering.',
  ],
  [
    "{% render 'a' %}",
    { 'p/a.html': '\n{{ url }}' },
    'p/a.html:2 types.mail.channels.email.html uses url, which render does not give',
  ],
  ["{% render 'a' %}", { 'p/a.html': '\n\n{% if %}' }, 'p/a.html:3 partials.a is not valid Liquid'],
  ["{% render 'a' %}", { 'p/a.mjml': '<mj-text>x</mj-text>' }, 'use <mj-include>'],
  ["{% include 'a' %}", { 'p/a.html': 'x' }, 'Use render for a partial'],
])('%s is refused with the cause (%#)', (html, files, cause) => {
  expect(shopWith(html, files).faults).toContain(cause);
});

test('render needs a folder of partials', () => {
  expect(shopWith("{% render 'a' %}", {}, { partials: undefined }).faults).toContain(
    'names no folder of partials',
  );
});

test.each([
  ['<p>{{ data.url }}</p>', '<main><p>&lt;html&gt;</p></main>'],
  ['<!DOCTYPE html><p>x</p>', '<!DOCTYPE html><p>x</p>'],
  ['<!-- a -->\n<html lang="de">x</html>', '<!-- a -->\n<html lang="de">x</html>'],
  ['{{ data.url | raw }}', '<html>'],
])('a layout makes of %j one document', (html, expected) => {
  const { mail } = shopWith(html, {}, { layout: '<main>{{ content }}</main>' });
  expect(mail({ url: '<html>' }).html).toBe(expected);
});
