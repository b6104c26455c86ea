// Reads a catalog's `from` or `replyTo`.

import { LiquidError } from 'liquidjs';
import * as v from 'valibot';
import { parseMailbox } from '../../base/address.ts';
import { formatMailbox } from '../../channels/email/headers.ts';
import type { Sender } from '../writing/sender.ts';
import { withMasks } from './liquid-tags.ts';

const ONE_ADDRESS = 'must be one address, such as "Acme <no-reply@example.com>"';

const FIXED_DOMAIN =
  'must spell out its @ and its domain. Only the name and the part before @ may be templates';

const MASK = /liquid(\d+)x/g;

export interface ReadSender {
  sender: Sender;
  /** The display name, unless it varies. */
  name: string;
  domain: string;
}

/** Gives the cause, if it is not a sender. */
function readSender(written: string): ReadSender | string {
  const tags: string[] = [];
  const masked = withMasks(written, ({ text }) => `liquid${tags.push(text) - 1}x`);
  const unmasked = (text: string): string =>
    text.replace(MASK, (mask, place) => tags[place] ?? mask);

  const mailbox = parseMailbox(masked);
  if (!mailbox) return tags.length > 0 ? `${ONE_ADDRESS}. It ${FIXED_DOMAIN}` : ONE_ADDRESS;
  const [local = '', domain = ''] = mailbox.address.split('@');
  if (tags.length === 0) return { sender: formatMailbox(mailbox), name: mailbox.name, domain };
  if (unmasked(domain) !== domain) return FIXED_DOMAIN;

  const name = unmasked(mailbox.name);
  const sender = { written, name, local: unmasked(local), domain };
  return { sender, name: name === mailbox.name ? name : '', domain };
}

function readOrExplain(written: string): ReadSender | string {
  try {
    return readSender(written);
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    return 'has a {{ or {% that is not closed';
  }
}

export const SenderField: v.GenericSchema<string, ReadSender> = v.pipe(
  v.string(`${ONE_ADDRESS}. Put quotes round text that begins with {{`),
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    const read = readOrExplain(dataset.value);
    if (typeof read !== 'string') return read;
    addIssue({ message: read });
    return NEVER;
  }),
);
