import { textFrom } from '../../channels/email/plain-text.ts';

const FILLER = '&#847;&zwnj;&nbsp;'.repeat(60);
const button = (name, alt) => `<a href="https://example.com/${name}"><img src="x.png"${alt}></a>`;

test.each([
  [`<div style="display:none">Preview${FILLER}</div><p>Hello.</p>`, 'Hello.'],
  ['<span style="COLOR: red; DISPLAY : NONE !important">a</span>b', 'b'],
  [
    '<div style="max-height:0;overflow:hidden">a</div><p hidden>b</p><i style="opacity:0">c</i>d',
    'd',
  ],
  ['<p style="opacity:0.5">a</p><p style="font-size:0px;mso-hide:all">b</p>', 'a\n\nb'],
  [
    '<style>/* x */ .pre, span.top { display: none !important } @media (max-width: 9px) { .wide { display: none } }</style>' +
      '<span class="x pre">a</span><span class="top">b</span><span class="wide">c</span>',
    'c',
  ],
  [`<p>a</p><div>${FILLER}</div><p>&nbsp;</p><br><br><br><p>b</p>`, 'a\n\nb'],
  ['<p>می&zwnj;خواهم &lt;b&gt; &amp;amp;</p>', 'می\u200cخواهم <b> &amp;'],
  [
    button('ios', ' alt="App Store"') + button('play', ' alt="Google Play"'),
    'App Store [https://example.com/ios] Google Play [https://example.com/play]',
  ],
  [button('a', '') + button('b', ' alt=""'), 'https://example.com/a https://example.com/b'],
  ['<b><a href="/a">A</a></b><b><a href="/b">B</a></b>', 'A [/a] B [/b]'],
  [
    'See <b><a href="/a">this</a></b>, or <a href="https://b.example">https://b.example</a>.',
    'See this [/a], or https://b.example.',
  ],
  ['<img alt="Acme" src="logo.png"><img src="pixel.gif"><h1>Hi</h1>', 'Acme\n\nHi'],
  ['<ul><li>a</li><li>b</li></ul><pre>x\n  y</pre>', ' * a\n * b\n\nx\n  y'],
])('the text part of %j is %j', async (html, expected) => {
  expect(await textFrom(html)).toBe(expected);
});

test('HTML that is absurdly long or deep still gives a text', async () => {
  expect(await textFrom(`a${'<div>'.repeat(6000)}b`)).toBe('a');
  expect(await textFrom('<i>x</i>'.repeat(60_000))).toBe(`${'x'.repeat(50_000)}…`);
});
