import type { MailEnvelope } from '../../channels/adapter.ts';
import type { Channel } from '../../channels/specs.ts';
import type { Parts } from '../../channels/templates.ts';
import type { Preview } from '../api/replies.ts';

/** A rendered message, as the API, the console and `postroom preview` show it. */
export const previewOf = (
  channel: Channel,
  { parts, envelope }: { parts: Parts; envelope?: MailEnvelope },
): Preview => ({
  channel,
  from: envelope?.from ?? null,
  reply_to: envelope?.replyTo,
  parts,
  attachments: [],
});
