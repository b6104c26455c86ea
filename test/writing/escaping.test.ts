import fc from 'fast-check';
import { DomUtils, parseDocument } from 'htmlparser2';
import { allFilters } from '../../core/writing/all-filters.ts';
import { html, text } from './render.ts';

/** What a browser would make of it. */
function seen(markup) {
  const document = parseDocument(markup);
  const elements = DomUtils.findAll(() => true, document.children);
  return {
    text: DomUtils.textContent(document),
    tags: elements.map(({ name, attribs }) => [name, ...Object.keys(attribs)].join(' ')),
  };
}

const PIECES = [...'<>"\'&;a \n%', '&amp;', '&lt;', '<i>', 'br', '%3Ci%3E', 'PGk+', '\u{f0000}'];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });

/** Every filter that there is, with each number of arguments, each of which is the user's too. */
const CALLS = Object.keys(allFilters())
  .filter((name) => !['raw', 'sample'].includes(name))
  .flatMap((name) => [name, `${name}: data.w`, `${name}: data.w, data.v`, `${name}: 2`]);

const ESCAPING = /^(escape|xml_escape|escape_once|newline_to_br)\b/;
const chainOf = (calls) => fc.array(fc.constantFrom(...calls), { maxLength: 4 });
const piped = (calls) => calls.map((call) => ` | ${call}`).join('');

test('through any chain of filters, the HTML shows just what the text does', () => {
  const neutral = chainOf(CALLS.filter((call) => !ESCAPING.test(call)));
  // These private characters are renumbered within a filter, so sorting or hashing them differs.
  const value = hostile.map((one) => one.replaceAll('\u{f0000}', 'é'));
  const ways = fc.constantFrom(
    (first, then) => `{{ data.v${first} | escape${then} }}`,
    (first, then) => `{{ data.v${first} | escape | xml_escape${then} | escape }}`,
    (first, then) => `{% assign x = data.v${first} | escape %}{{ x${then} }}`,
    (first, then) => `{% capture x %}{{ data.v${first} }}{% endcapture %}{{ x${then} }}`,
  );
  let compared = 0;
  fc.assert(
    fc.property(value, value, neutral, neutral, ways, (v, w, first, then, way) => {
      const between = text(`{{ data.v${piped(first)} }}`, { v, w }).text;
      const expected = text(`{{ data.between${piped(then)} }}`, { v, w, between }).text;
      if (!between || expected === undefined) return;
      const { text: markup } = html(way(piped(first), piped(then)), { v, w });
      compared++;
      expect(seen(markup)).toEqual({ text: expected, tags: [] });
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(compared).toBeGreaterThan(800);
});

test('through any chain of filters, no value adds a tag or an attribute to markup', () => {
  const messages = { en: { hi_html: '<a href="/{v}">{v}</a>' } };
  const starts = fc.constantFrom(
    "{{ 'hi_html' | t: v: data.v",
    '{{ data.v | newline_to_br',
    '{% capture x %}<a href="/{{ data.v }}">{{ data.w }}</a>{% endcapture %}{{ x',
    '{% capture x %}<br>{% endcapture %}{{ data.v | append: x',
  );
  let withTags = 0;
  fc.assert(
    fc.property(hostile, hostile, starts, chainOf(CALLS), (v, w, start, chain) => {
      const { text: markup = '' } = html(`${start}${piped(chain)} }}`, { v, w }, { messages });
      const { tags } = seen(markup);
      if (tags.length > 0) withTags++;
      expect(tags.filter((tag) => tag !== 'br' && tag !== 'a href')).toEqual([]);
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(withTags).toBeGreaterThan(500);
});

test.each([
  ['{{ data.v | escape | strip }}', ' Tom & Jo', 'Tom &amp; Jo'],
  ['{{ data.v | escape | truncate: 5, "" }}', 'Tom & Jo', 'Tom &amp;'],
  ['{{ data.v | newline_to_br | strip }}', '\u{f0000}\nb', '\u{f0000}<br>\nb'],
  [
    '{% capture x %}{{ data.v }}{% endcapture %}{% if x == data.v %}{{ x }}{% endif %}',
    '<&',
    '&lt;&amp;',
  ],
  [
    '{% capture x %}{{ data.v }}{% endcapture %}{% for one in x %}{{ one }}{% endfor %}',
    '<',
    '&lt;',
  ],
  ['{{ data.v | escape | url_encode }}', 'a&b', 'a%26b'],
  ['{{ data.v | escape | split: "," | join: " & " }}', 'a,<', 'a &amp; &lt;'],
  ['{{ data.v | escape_once | strip }}', 'a &amp; <', 'a &amp; &lt;'],
  ['{{ data.v | strip_html }}', '<p>Tom &amp; Jo</p>', 'Tom &amp; Jo'],
  ['{{ data.v | strip_html | raw }}', '&lt;i&gt;', '&lt;i&gt;'],
  ['{{ data.v | newline_to_br | upcase }}', 'a&\nb', 'A&amp;<br>\nB'],
  ['{{ data.v | newline_to_br | replace: "br", "i" }}', 'br\n', 'i<br>\n'],
  ['{{ data.v | escape | replace: "\n", "<hr>" | raw }}', '<\n', '&lt;<hr>'],
  ['{% assign x = data.v | escape | strip %}{{ x | raw }}', '<', '&lt;'],
  [
    '{% capture x %}<b>{{ data.v }}</b>{% endcapture %}{{ x }}{{ x | raw }}',
    '&',
    '<b>&amp;</b><b>&amp;</b>',
  ],
  [
    '{% capture x %}<style>a>b{}</style> {% endcapture %}{{ x | strip }}',
    '',
    '<style>a>b{}</style>',
  ],
  ['{% capture x %}{{ data.v }}{% endcapture %}{% if x == "a" %}{{ x.size }}{% endif %}', 'a', '1'],
  ['{% capture x %} {% endcapture %}{% if x == blank %}blank{% endif %}', '', 'blank'],
])('%s makes of %j the HTML %j', (source, v, expected) => {
  expect(html(source, { v }).text).toBe(expected);
});

test('outside HTML, a message that holds markup gives its text', () => {
  const messages = { en: { hi_html: '<b>Hi</b>&nbsp;{v}<br>Bye' } };
  expect(text("{{ 'hi_html' | t: v: data.v }}", { v: '<&>' }, { messages }).text).toBe(
    'Hi\u00a0<&>\nBye',
  );
});
