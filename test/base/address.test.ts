import fc from 'fast-check';
import { bareAddress, maskAddress, parseMailbox } from '../../base/address.ts';
import { formatMailbox } from '../../channels/email/headers.ts';

test.each([
  [' Ana@Example.COM ', 'Ana@example.com'],
  ['<ana@example.com>', 'ana@example.com'],
  ['Ruiz, Ana <ana@example.com>', 'ana@example.com'],
  ['"a <b@c.de>, d" <ana@example.com>', 'ana@example.com'],
  ['ana@example.com <ana@example.com>', 'ana@example.com'],
  ["o'neil+a/b@example.com.", "o'neil+a/b@example.com"],
  ['ana@예시.한국', 'ana@xn--vv4b11d.xn--3e0b707e'],
])('%j is %s', (text, address) => {
  expect(bareAddress(text)).toBe(address);
});

test.each([
  '',
  'ana',
  'ana@localhost',
  'a@b@example.com',
  'a b@example.com',
  'a..b@example.com',
  'añа@example.com',
  'a@example.com/x',
  'a@ex%61mple.com',
  'a@127.0.0.1',
  'a@example.com, B <b@example.com>',
  'A <a@example.com> B <b@example.com>',
  'a@example.com\r\nBcc: b@example.com',
  `${'a'.repeat(65)}@example.com`,
])('%j is not one address', (text) => {
  expect(bareAddress(text)).toBeUndefined();
});

test('any display name makes a 7-bit header that still names the one address', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ maxLength: 40 }), fc.string({ unit: 'binary', maxLength: 40 })),
      (name) => {
        const header = formatMailbox({ name, address: 'a@example.com' });
        expect(header).toMatch(/^[ -~]+$/);
        expect(parseMailbox(header).address).toBe('a@example.com');
      },
    ),
    { seed: 1 },
  );
});

test('a mask never shows the whole local part', () => {
  expect(['Ana@example.com', 'a@example.com'].map(maskAddress)).toEqual([
    'a***@example.com',
    '***@example.com',
  ]);
});
