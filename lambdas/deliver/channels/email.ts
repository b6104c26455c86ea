import type { Type } from '../../catalog/compiled.ts';
import type { Mail } from '../../catalog/render.ts';
import type { SendOutcome } from '../../contract/notification.ts';
import { SEND_DEADLINE, sendThroughSes } from '../../runtime/ses.ts';

export interface Channel {
  provider: string;
  deadline: number;
  /** Does all that could throw or take long, so that only the call itself is left for after the claim. */
  prepare(type: Type, to: string, mail: Mail): Promise<(attempt: string) => Promise<SendOutcome>>;
}

async function textFrom(html: string): Promise<string> {
  // Loaded on first use, so that types with a text part do not pay for it at a cold start.
  const { convert } = await import('html-to-text');
  const asWritten = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } }));
  const text = convert(html, {
    wordwrap: false,
    selectors: [
      ...asWritten,
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'img', format: 'skip' },
      { selector: 'title', format: 'skip' },
      // A row becomes a line, with its cells apart. By default they would run together.
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { prefix: ' ', suffix: ' ' } })),
    ],
  });
  return text.replace(/^ (?!\*|\d+\.)| +$/gm, '');
}

export const emailChannel = (configurationSet: string, deployment: string): Channel => ({
  provider: 'ses',
  deadline: SEND_DEADLINE,
  async prepare({ from, replyTo }, to, mail) {
    const text = mail.text ?? (await textFrom(mail.html ?? ''));
    return (attempt) => sendThroughSes({ ...mail, text, from, replyTo, to, configurationSet, deployment, attempt });
  },
});
