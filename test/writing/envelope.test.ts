import fc from 'fast-check';
import { parseMailbox } from '../../base/address.ts';
import { headersOf } from '../../channels/email/headers.ts';
import { oneMail, shop } from './shop.ts';

const ENVELOPE = {
  from: '{{ data.shop }} via Acme <billing@example.com>',
  replyTo: '"{{ data.shop }}, Help" <reply+{{ data.token }}@in.example.com>',
  thread: 'order:{{ data.order }}',
};
const EXAMPLE = { shop: 'Tea', token: 't1', order: 1 };
const { mail } = shop({ types: oneMail({ text: 'x' }, EXAMPLE, ENVELOPE) });

test('the name and the part before @ are rendered', () => {
  expect(mail(EXAMPLE)).toMatchObject({
    from: 'Tea via Acme <billing@example.com>',
    replyTo: '"Tea, Help" <reply+t1@in.example.com>',
  });
  expect(mail({ ...EXAMPLE, shop: 'A "B"\r\n<c@d.org>' }).from).toBe(
    '"A \\"B\\" <c@d.org> via Acme" <billing@example.com>',
  );
});

test.each([
  'a b',
  'a@evil.org,b',
  'a%evil.org',
  'evil.org!a',
  '',
  null,
  'é',
  'a.',
  'x'.repeat(60),
  ['a'],
])('%j before the @ is a fault', (token) => {
  const { part, missing } = mail({ ...EXAMPLE, token }).fault;
  expect([part, missing]).toEqual(['replyTo', undefined]);
});

const decoded = (name) =>
  name.replace(/=\?UTF-8\?B\?(.*?)\?= ?/g, (_, word) => Buffer.from(word, 'base64').toString());

test('no value can add a header or an address', () => {
  const pieces = [
    ...'"\\<>@,;:()\r\n\0\u0085\u2028 a가\ud800',
    'Bcc: ',
    'b@evil.org',
    '=?UTF-8?B?DQo=?=',
  ];
  const hostile = fc.oneof(
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 120, size: 'max' }),
    fc.string({ unit: 'binary' }),
  );
  const token = fc.oneof(hostile, fc.stringMatching(/^[!-~]{1,6}$/));
  let rendered = 0;
  fc.assert(
    fc.property(hostile, token, hostile, (name, token, order) => {
      const message = mail({ shop: name, token, order });
      if (message.fault) return;
      rendered++;
      for (const header of [message.from, message.replyTo, ...Object.values(headersOf(message))]) {
        expect(header).toMatch(/^[ -~]{1,255}$/);
      }
      expect(parseMailbox(message.from).address).toBe('billing@example.com');
      expect(parseMailbox(message.replyTo).address).toBe(`reply+${token}@in.example.com`);
      // With its quoted text gone, nothing is left but words and the one address.
      expect(message.from.replace(/"([^"\\]|\\.)*"/, '')).toMatch(
        /^[^"<>@,;:()]*<billing@example.com>$/,
      );
      expect(decoded(parseMailbox(message.from).name)).not.toMatch(/\p{Cc}/u);
      expect(message.threadId ?? '').toMatch(/^(<[0-9a-f]{32}@example.com>)?$/);
    }),
    { seed: 1, numRuns: 1500 },
  );
  expect(rendered).toBeGreaterThan(200);
});

test('mails with one value share a thread, and a condition can leave one out', () => {
  const threadOf = (order) => mail({ ...EXAMPLE, order }).threadId;
  expect(threadOf(1)).toBe(threadOf('1'));
  expect(threadOf(1)).not.toBe(threadOf(2));
  expect(mail({ ...EXAMPLE, order: null })).toMatchObject({ text: 'x', fault: undefined });
  expect([threadOf(null), threadOf(' ')]).toEqual([undefined, undefined]);
  expect(mail({ ...EXAMPLE, order: undefined }).fault.missing).toBe('data.order');

  const thread = '{% if data.order %}{{ data.order }}{% endif %}';
  const optional = shop({ types: oneMail({ text: 'x' }, {}, { thread }) });
  expect(headersOf(optional.mail())).toEqual({ 'Auto-Submitted': 'auto-generated' });
});

test.each([
  [{ from: 'a@{{ data.shop }}.com' }, 'from must spell out its @ and its domain'],
  [{ replyTo: '{{ data.shop }}' }, 'Only the name and the part before @ may be templates'],
  [{ from: '{{ data.shop <a@example.com>' }, 'from has a {{ or {% that is not closed'],
  [
    { from: '{{ data.shopp }} <a@example.com>' },
    'from uses data.shopp, which the example of mail lacks',
  ],
  [{ from: '{{ data.shop | shout }} <a@example.com>' }, 'from is not valid Liquid'],
  [{ replyTo: '{{ data.name }}@example.com' }, 'replyTo must have, before its @'],
  [{ thread: '{{ data.id }}' }, 'thread uses data.id'],
  [{ thread: "{{ 'postroom.save' | t }}" }, 'thread cannot use t or render'],
])('%j is refused at synth', (keys, fault) => {
  const types = oneMail({ text: 'x' }, { shop: 'Tea', name: 'A B' }, keys);
  expect(shop({ types }).faults).toContain(fault);
});

test("the catalog's own from may be a template, and its pages then speak for its domain", () => {
  const { compiled, mail } = shop({ from: ENVELOPE.from, types: oneMail({ text: 'x' }, EXAMPLE) });
  expect([mail(EXAMPLE).from, compiled.sender]).toEqual([
    'Tea via Acme <billing@example.com>',
    'example.com',
  ]);
});
