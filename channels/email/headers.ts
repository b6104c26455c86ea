import type { Mailbox } from '../../base/address.ts';

/** RFC 2047. Ten characters are at most 40 bytes, which keeps a word under the limit of 75. */
export function encodedWords(text: string): string {
  const pieces = text.match(/.{1,10}/gsu) ?? [];
  return pieces.map((piece) => `=?UTF-8?B?${Buffer.from(piece).toString('base64')}?=`).join(' ');
}

export function formatMailbox({ name, address }: Mailbox): string {
  if (!name) return address;
  const needsEncoding = /[^ -~]/.test(name);
  if (needsEncoding) return `${encodedWords(name)} <${address}>`;
  const needsNoQuotes = /^[\w '!#$%&*+/-]+$/.test(name);
  if (needsNoQuotes) return `${name} <${address}>`;
  const escaped = name.replace(/["\\]/g, '\\$&');
  return `"${escaped}" <${address}>`;
}

/** RFC 8058. */
export const oneClickHeaders = (url: string): Record<string, string> => ({
  'List-Unsubscribe': `<${url}>`,
  'List-Unsubscribe-Post': 'List-Unsubscribe=One-Click',
});
