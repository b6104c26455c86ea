import fc from 'fast-check';
import { render } from '../../core/writing/liquid.ts';
import { renderKey } from '../../core/writing/message.ts';

const html = (source, data) => render('html', source, { data }, 'UTC');

test.each([
  '{{ data.v }}',
  '{{ data.v | escape }}',
  '{{ data.v | escape | append: data.v }}',
  '{{ data.v | escape_once }}',
  '{{ data.no | default: data.v }}',
  '{% assign x = data.v %}{{ x }}',
  '{% capture x %}{{ data.v }}{% endcapture %}{{ x }}',
  '{% for x in data.list %}{{ x }}{% endfor %}{{ data.list }}',
  "{{ 'now' | date: data.v }}",
])('no value gets markup through %s', (source) => {
  const hostile = fc.string({ unit: fc.constantFrom(...'<>"\'&a{}% \n') });
  fc.assert(
    fc.property(hostile, (v) => !/[<>"']/.test(html(source, { v, list: [v] }).text ?? '<')),
    { seed: 1 },
  );
});

test('escape does not escape twice, newline_to_br keeps its own tags, and raw is the way out', () => {
  expect(
    html('{{ data.v | escape }}|{{ data.v | newline_to_br }}|{{ data.v | raw }}', { v: '<a\nb' })
      .text,
  ).toBe('&lt;a\nb|&lt;a<br>\nb|<a\nb');
});

test.each([
  'echo data.v',
  "include 'package.json'",
  "render 'package.json'",
  'cycle data.v',
  'liquid\necho data.v',
])('the tag %j is refused', (tag) => {
  expect(html(`{% ${tag} %}`, { v: '<' }).fault.cause).toMatch(/which Postroom does not allow/);
});

test('printing a missing variable is a fault; testing it, or printing null, is not', () => {
  expect(html('{{ data.a.b }}', { a: {} }).fault.missing).toBe('data.a.b');
  expect(html('{{ data.constructor }}', {}).fault.missing).toBe('data.constructor');
  expect(
    html(
      '{% if data.x %}a{% endif %}{% unless data.x.y %}b{% endunless %}{{ data.x | default: "c" }}{{ data.none }}',
      {
        none: null,
      },
    ).text,
  ).toBe('bc');
});

test('what would print wrongly is a fault, and the fault holds no data', () => {
  expect(html('{{ data.v }}', { v: { secret: 1 } }).fault.cause).toBe(
    'prints {{ data.v }}, which is an object, which cannot be printed',
  );
  expect(html('{{ data.v }}', { v: 2 ** 60 }).fault.cause).toMatch(/send large numbers as strings/);
  expect(html('{{ data.prices[data.v] }}', { prices: {}, v: 'secret' }).fault.cause).not.toContain(
    'secret',
  );
  expect(html('{% for n in (1..data.v) %}x{% endfor %}', { v: 1e9 }).fault.cause).toBe(
    'makes too much output',
  );
});

test('no filter can hide an empty or unsafe value in a key', () => {
  const key = (source, v) => renderKey(source, { user: {}, data: { v } }, 'e1');
  for (const v of [null, '', ' ', 2 ** 53, undefined])
    expect(key('k{{ data.v | append: "x" }}', v).fault.missing).toBe('data.v');
  expect([0, false, '0'].map((v) => key('k{{ data.v }}', v).text)).toEqual(['k0', 'kfalse', 'k0']);
  expect(key('{{ data.v | default: event_id }}', null).text).toBe('e1');
  expect(key('{{ data.v }}', 'x'.repeat(513)).fault).toBeDefined();
});

test('a date is read only if it is unambiguous', () => {
  const date = (v) => render('text', "{{ v | date: '%Y-%m-%d %H:%M' }}", { v }, 'America/New_York');
  const read = [
    '2027-03-04',
    '2027-03-04 09:00',
    '2027-03-04T14:00:00Z',
    1804168800,
    1804168800000,
    null,
  ];
  expect(read.map((v) => date(v).text)).toEqual([
    '2027-03-04 00:00',
    ...Array(4).fill('2027-03-04 09:00'),
    '',
  ]);
  for (const v of ['03/04/2027', 'March 4, 2027', '20270304', '2027-02-30'])
    expect(date(v).fault.cause).toMatch(/is not a date in ISO 8601/);
});
