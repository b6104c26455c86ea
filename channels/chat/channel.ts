import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { ChannelSpec } from '../channel.ts';
import type { Excess, Parts } from '../templates.ts';
import { Template, tooLong } from '../templates.ts';

/** Slack's limit for a header. */
const LONGEST_TITLE = 150;
/** Escaping can make a link five times as long, and a block in Slack holds 3,000 characters. */
const LONGEST_LINK = 500;
/** Discord takes 2,000 characters, and setting the title and the link apart uses a few. */
const MOST_CHARACTERS = 1990;

const PUNCTUATION = /[!-/:-@[-`{-~]/g;

/** A service may need a backslash before any punctuation mark, so each counts twice. */
const escapedLength = (text = ''): number => text.length + (text.match(PUNCTUATION)?.length ?? 0);

function excessIn(parts: Parts): Excess | undefined {
  const { title, text, url } = parts;
  if (!text) return { part: 'text', cause: 'comes to nothing' };
  if (title && title.length > LONGEST_TITLE) {
    return {
      part: 'title',
      cause: `comes to ${title.length} characters, and a title in chat holds ${LONGEST_TITLE}`,
    };
  }
  const link = url && URL.canParse(url) ? new URL(url) : undefined;
  if (url && link?.protocol !== 'https:' && link?.protocol !== 'http:') {
    return { part: 'url', cause: 'must come to a whole http or https address' };
  }
  const linkLength = link?.href.length ?? 0;
  if (linkLength > LONGEST_LINK) {
    return {
      part: 'url',
      cause: `comes to ${linkLength} characters, and a link in chat holds ${LONGEST_LINK}`,
    };
  }
  const length = escapedLength(title) + escapedLength(text) + linkLength;
  if (length <= MOST_CHARACTERS) return undefined;
  const limit = `chat holds ${MOST_CHARACTERS}, counting each punctuation mark or emoji twice`;
  return tooLong(parts, `${length} characters`, limit);
}

export const chat = {
  description: "A message to each of the user's Slack, Teams and Discord channels",
  label: 'Chat',
  templates: v.strictObject({
    text: described('The message, as plain text', Template),
    title: described('One line above it', v.optional(Template)),
    url: described('A link below it: a whole http or https address', v.optional(Template)),
  }),
  reaches: 'endpoints',
  quietHours: 'if_chosen',
  retries: 'prompt',
  isShared: true,
  excessIn,
} as const satisfies ChannelSpec;
