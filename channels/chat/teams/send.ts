import type { OpenAdapter } from '../../adapter.ts';
import type { ChatDevice } from '../device.ts';
import type { ChatText } from '../post.ts';
import { chatAdapter } from '../post.ts';

/** Has no width, and is not shown. */
const WORD_JOINER = '\u2060';

/**
 * Teams reads Markdown in a TextBlock, and none in a TextRun. Even there it would replace
 * `{{DATE(…)}}` and `{{TIME(…)}}`, so two opening braces are kept apart.
 */
function paragraph(text: string, style: object = {}): object {
  const literal = text.replace(/\{(?=\{)/g, `{${WORD_JOINER}`);
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: literal, ...style }] };
}

/** The button is labelled with the host, so that the reader sees where it leads. */
const buttonTo = (link: string): object => ({
  type: 'Action.OpenUrl',
  title: new URL(link).host,
  url: link,
});

function bodyOf({ title, text, link }: ChatText): object {
  const heading = title ? [paragraph(title, { weight: 'Bolder' })] : [];
  const card = {
    type: 'AdaptiveCard',
    version: '1.2',
    body: [...heading, paragraph(text)],
    actions: link ? [buttonTo(link)] : [],
  };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: card }],
  };
}

export const open: OpenAdapter<object, ChatDevice> = (_settings, tools) =>
  chatAdapter({ bodyOf }, tools);
