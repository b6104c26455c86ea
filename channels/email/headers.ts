import type { Mailbox } from '../../base/address.ts';
import type { Message } from '../adapter.ts';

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

/** Postmark's limit. It would blame a longer sender on the account, and pause all mail. */
const LONGEST_SENDER = 255;

/** For a name that holds an event's values. One that is too long is cut. */
export function formatUntrustedMailbox({ name, address }: Mailbox): string {
  const characters = [...name.slice(0, LONGEST_SENDER).toWellFormed()];
  for (; characters.length > 0; characters.pop()) {
    const shown = characters.join('').trimEnd();
    // A mail client would decode an encoded word that a user typed, unless it is itself encoded.
    const header = shown.includes('=?')
      ? `${encodedWords(shown)} <${address}>`
      : formatMailbox({ name: shown, address });
    if (header.length <= LONGEST_SENDER) return header;
  }
  return address;
}

/** Those that Postroom adds. The provider writes the rest. */
export function headersOf({ unsubscribeUrl, threadId }: Message): Record<string, string> {
  // RFC 3834. It asks for no out-of-office reply.
  const headers: Record<string, string> = { 'Auto-Submitted': 'auto-generated' };
  if (unsubscribeUrl) {
    // RFC 8058.
    headers['List-Unsubscribe'] = `<${unsubscribeUrl}>`;
    headers['List-Unsubscribe-Post'] = 'List-Unsubscribe=One-Click';
  }
  if (threadId) {
    // Outlook needs both.
    headers.References = threadId;
    headers['In-Reply-To'] = threadId;
  }
  return headers;
}
