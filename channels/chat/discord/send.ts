import { SECOND } from '../../../base/time.ts';
import type { CallResult, OpenAdapter } from '../../adapter.ts';
import { acceptedAs } from '../../adapter.ts';
import type { HttpReply } from '../../http.ts';
import { isSuccess, jsonOf } from '../../http.ts';
import type { ChatDevice } from '../device.ts';
import type { ChatText } from '../post.ts';
import { chatAdapter, gone } from '../post.ts';

/** The marks that can begin formatting, a list, a heading, a mention, an emoji or a link. */
const MARKUP = /[\\*_~`|<>[\]#@:/+-]/g;
/** The full stop in a line that begins as "1. ", which would make it a numbered list. */
const LIST_NUMBER_STOP = /(?<=^\s*\d+)\./gm;

/** The message flag that keeps Discord from fetching a link and showing its preview. */
const SUPPRESS_EMBEDS = 4;

/** Discord has no plain text, but shows any mark that follows a backslash as it is. */
const escaped = (text: string): string =>
  text.replace(MARKUP, '\\$&').replace(LIST_NUMBER_STOP, '\\.');

function bodyOf({ title, text, link }: ChatText): object {
  const lines: string[] = [];
  if (title) lines.push(`**${escaped(title)}**`);
  lines.push(escaped(text));
  if (link) lines.push(`<${link}>`);
  return { content: lines.join('\n'), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS };
}

/** Without `wait`, Discord answers before it has saved the message, and hides any error. */
function urlOf(deviceUrl: string): string {
  const url = new URL(deviceUrl);
  url.searchParams.set('wait', 'true');
  return url.href;
}

function read(reply: HttpReply): CallResult | undefined {
  const { id, retry_after: seconds } = jsonOf(reply);
  if (isSuccess(reply)) return acceptedAs(id);
  // The token was reset. Discord bans an IP address that keeps calling with a bad one.
  if (reply.status === 401) return gone(reply);
  if (reply.status === 429 && typeof seconds === 'number') {
    const after = Math.ceil(seconds * SECOND);
    return { kind: 'retry', code: 'Http429', obstacle: 'throttled', after };
  }
  return undefined;
}

export const open: OpenAdapter<object, ChatDevice> = (_settings, tools) =>
  chatAdapter({ bodyOf, urlOf, read }, tools);
