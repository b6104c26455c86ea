import fc from 'fast-check';
import { render } from '../../../lambdas/catalog/liquid.ts';
import { renderKey } from '../../../lambdas/catalog/render.ts';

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
  "{{ data.v | date: '%Y' }}",
])('no value gets markup through %s', (source) => {
  const hostile = fc.string({ unit: fc.constantFrom(...'<>"\'&a{}% \n') });
  fc.assert(
    fc.property(hostile, (v) => !/[<>"']/.test(html(source, { v, list: [v] }).text ?? '<')),
    { seed: 1 },
  );
});

test('escape does not escape twice, newline_to_br keeps its own tags, and raw is the way out', () => {
  expect(html('{{ data.v | escape }}|{{ data.v | newline_to_br }}|{{ data.v | raw }}', { v: '<a\nb' }).text).toBe(
    '&lt;a\nb|&lt;a<br>\nb|<a\nb',
  );
});

test.each(['echo data.v', "include 'package.json'", "render 'package.json'", 'cycle data.v', 'liquid\necho data.v'])(
  'the tag %j is refused',
  (tag) => {
    expect(html(`{% ${tag} %}`, { v: '<' }).fault.cause).toMatch(/not valid Liquid/);
  },
);

test('printing a missing variable is a fault; testing it, or printing null, is not', () => {
  expect(html('{{ data.a.b }}', { a: {} }).fault.missing).toBe('data.a.b');
  expect(html('{{ data.constructor }}', {}).fault.missing).toBe('data.constructor');
  expect(
    html('{% if data.x %}a{% endif %}{% unless data.x.y %}b{% endunless %}{{ data.x | default: "c" }}{{ data.none }}', {
      none: null,
    }).text,
  ).toBe('bc');
});

test('what would print wrongly is a fault, and the fault holds no data', () => {
  expect(html('{{ data.v }}', { v: { secret: 1 } }).fault.cause).toBe(
    'prints {{ data.v }}, which is an object, which cannot be printed',
  );
  expect(html('{{ data.v }}', { v: 2 ** 60 }).fault.cause).toMatch(/send large numbers as strings/);
  expect(html('{{ data.prices[data.v] }}', { prices: {}, v: 'secret' }).fault.cause).not.toContain('secret');
  expect(html('{% for n in (1..data.v) %}x{% endfor %}', { v: 1e9 }).fault.cause).toBe('makes too much output');
});

test('no filter can hide an empty or unsafe value in a key', () => {
  const key = (source, v) => renderKey(source, { user: {}, data: { v } }, 'e1');
  for (const v of [null, '', ' ', 2 ** 53, undefined]) expect(key('k{{ data.v | append: "x" }}', v).fault.missing).toBe('data.v');
  expect([0, false, '0'].map((v) => key('k{{ data.v }}', v).text)).toEqual(['k0', 'kfalse', 'k0']);
  expect(key('{{ data.v | default: event_id }}', null).text).toBe('e1');
  expect(key('{{ data.v }}', 'x'.repeat(513)).fault).toBeDefined();
});
