import type { OpenAdapter } from '../../adapter.ts';
import type { ChatDevice } from '../device.ts';
import type { ChatText } from '../post.ts';
import { chatAdapter } from '../post.ts';

/** These three begin Slack's mentions and links. */
const escaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack reads no formatting, mention or `:emoji:` in this. */
const plainText = (text: string): object => ({ type: 'plain_text', text, emoji: false });

/** A bar would end the address, and begin a label that hides it. */
const linkTo = (link: string): object => ({
  type: 'mrkdwn',
  text: `<${escaped(link).replaceAll('|', '%7C')}>`,
  verbatim: true,
});

function bodyOf({ title, text, link }: ChatText): object {
  const blocks: object[] = [];
  if (title) blocks.push({ type: 'header', text: plainText(title) });
  blocks.push({ type: 'section', text: plainText(text) });
  if (link) blocks.push({ type: 'section', text: linkTo(link) });
  return {
    blocks,
    // The channel shows the blocks, and a phone's notification shows this.
    text: escaped(title ? `${title}\n${text}` : text),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  };
}

export const open: OpenAdapter<object, ChatDevice> = (_settings, tools) =>
  chatAdapter({ bodyOf }, tools);
