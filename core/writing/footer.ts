import type { Parts } from '../../channels/templates.ts';
import type { Language } from '../catalog/compiled.ts';
import { printHtml } from './print.ts';

/** Adds the link to each part of a mail whose template did not print it. */
export function withUnsubscribeLink(
  { subject, text, html }: Parts,
  url: string,
  { unsubscribe, direction }: Language,
): Parts {
  const parts: Parts = { subject, text, html };
  if (text !== undefined && !text.includes(url)) {
    parts.text = `${text.trimEnd()}\n\n${unsubscribe}: ${url}\n`;
  }
  if (html !== undefined && !html.includes(url)) {
    const style = 'font: 13px sans-serif; text-align: center';
    const link = `<a href="${url}">${printHtml(unsubscribe)}</a>`;
    const footer = `<p dir="${direction}" style="${style}">${link}</p>`;
    // Before </body> or, if there is none, at the end.
    parts.html = html.replace(/<\/body>|$/i, (end) => footer + end);
  }
  return parts;
}
