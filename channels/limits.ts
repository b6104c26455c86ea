// What each channel can carry. A message is held to this at synth with its example, at intake, and before it is sent.

import type { Parts } from '../core/catalog/compiled.ts';
import type { Channel } from '../core/notification/model.ts';

/** GSM 03.38. A message with any other character goes as UCS-2, and those of the second set count twice. */
const GSM = /^[\n\r -_a-z£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà{|}~€\f]*$/;
const GSM_DOUBLE = /[\^{}\\[\]~|€\f]/g;

/** Services take 4,096 bytes. Encryption, or FCM's own fields, use the rest. */
const PUSH_BYTES = 3000;
const INBOX_BYTES = 8000;
const KAKAO_CHARACTERS = 1000;

interface Excess {
  part: string;
  cause: string;
}

function smsExcess(text: string): string | undefined {
  const [length, most] = GSM.test(text)
    ? [text.length + (text.match(GSM_DOUBLE)?.length ?? 0), 1530]
    : [text.length, 630];
  return length > most
    ? `comes to ${length} characters, and an SMS in that alphabet holds ${most}`
    : undefined;
}

const BASE = 'https://example.com';

/** Browsers ignore tabs and line breaks in a scheme, and so does the URL parser. */
const schemeOf = (url: string): string =>
  URL.canParse(url, BASE) ? new URL(url, BASE).protocol : '';

/** A push message may lead into an app, under the app's own scheme. */
const isSafeLink = (url: string, channel: Channel): boolean =>
  channel === 'push'
    ? !/^(|(javascript|vbscript|data|blob|file):)$/.test(schemeOf(url))
    : /^https?:$/.test(schemeOf(url));

export function excessIn(channel: Channel, parts: Parts): Excess | undefined {
  const [longest = ''] = Object.keys(parts).sort(
    (a, b) => Number(parts[b]?.length) - Number(parts[a]?.length),
  );
  const over = (size: number, most: number, unit: string): Excess | undefined =>
    size > most
      ? {
          part: longest,
          cause: `makes the message ${size} ${unit} long, and ${channel} holds ${most}`,
        }
      : undefined;
  switch (channel) {
    case 'sms': {
      const cause = parts.text ? smsExcess(parts.text) : 'comes to nothing';
      return cause ? { part: 'text', cause } : undefined;
    }
    case 'push':
    case 'inbox':
      if (!parts.title) return { part: 'title', cause: 'comes to nothing' };
      if (parts.url && !isSafeLink(parts.url, channel))
        return { part: 'url', cause: 'must come to an http or https address, or a path' };
      return over(
        Buffer.byteLength(JSON.stringify(parts)),
        channel === 'push' ? PUSH_BYTES : INBOX_BYTES,
        'bytes',
      );
    case 'kakao':
      return over(
        [...Object.values({ ...parts, templateId: '' }).join('')].length,
        KAKAO_CHARACTERS,
        'characters',
      );
    default:
      return undefined;
  }
}
