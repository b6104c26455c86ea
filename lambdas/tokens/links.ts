// The token in a link to a hosted page: a format byte, a nonce, the encrypted fields and
// their tag, in base64url. Tokens stay in mailboxes for good, so format 1 must always open.

import { createCipheriv, createDecipheriv, createHash, createHmac } from 'node:crypto';
import type { Channel } from '../../channels/specs.ts';
import type { Handle } from '../ledger/ledger.ts';
import type { SigningSecret } from '../runtime/secret.ts';

/**
 * What a link in a mail stands for. It has no address, and is encrypted, so that not even the
 * address's hash shows.
 */
export interface Link {
  notificationId: string;
  /** No later than the mail. */
  sentAt: number;
  channel: Channel;
  /** The user's handle, if there is a user, and then the address's. */
  owners: Handle[];
  userId?: string;
  topic?: string;
  locale?: string;
  timeZone?: string;
  isMarketing: boolean;
  campaignKey?: Handle;
  round?: number;
  tenant?: string;
  /** Only in the link that takes the user off these lists. */
  lists?: Handle[];
}

const FORMAT = Buffer.from([1]);

/** A token holds the values alone, in this order. A new field goes at the end. */
const FIELDS = [
  'notificationId',
  'sentAt',
  'channel',
  'owners',
  'userId',
  'topic',
  'locale',
  'timeZone',
  'isMarketing',
  'campaignKey',
  'round',
  'tenant',
  'lists',
] as const;

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * A mail header holds under 1,000 characters, so a longer id is left out. The link still works, by
 * the user's handle.
 */
const LONGEST_USER_ID = 128;

const keyOf = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export function sealLink(link: Link, secret: string): string {
  const userIdFits = Buffer.byteLength(JSON.stringify(link.userId ?? '')) <= LONGEST_USER_ID;
  const fitting = userIdFits ? link : { ...link, userId: undefined };
  const text = JSON.stringify(FIELDS.map((field) => fitting[field]));
  // The nonce is made from the text, so that one link is always the same token, and two links never
  // share a nonce.
  const nonce = createHmac('sha256', secret).update(text).digest().subarray(0, NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', keyOf(secret), nonce).setAAD(FORMAT);
  const encrypted = [cipher.update(text), cipher.final()];
  return Buffer.concat([FORMAT, nonce, ...encrypted, cipher.getAuthTag()]).toString('base64url');
}

export function openLink(token: string, secret: string): Link | undefined {
  const bytes = Buffer.from(token, 'base64url');
  // Node's decoder skips stray characters and spare bits, which would let an altered token pass.
  if (bytes.toString('base64url') !== token) return undefined;
  try {
    const values = JSON.parse(decrypt(bytes, secret));
    const entries = FIELDS.map((field, index) => [field, values[index] ?? undefined]);
    return Object.fromEntries(entries) as Link;
  } catch {
    return undefined;
  }
}

/** Throws unless the bytes were sealed with this secret. */
function decrypt(bytes: Buffer, secret: string): string {
  const endOfNonce = FORMAT.length + NONCE_BYTES;
  const format = bytes.subarray(0, FORMAT.length);
  const nonce = bytes.subarray(FORMAT.length, endOfNonce);
  const encrypted = bytes.subarray(endOfNonce, -TAG_BYTES);
  const tag = bytes.subarray(-TAG_BYTES);

  const options = { authTagLength: TAG_BYTES };
  const decipher = createDecipheriv('aes-256-gcm', keyOf(secret), nonce, options);
  decipher.setAAD(format).setAuthTag(tag);
  return Buffer.concat([decipher.update(encrypted), decipher.final()]).toString();
}

/** Opens a token with the secret's current value, or else its previous one. */
export async function readLink(token: string, secret: SigningSecret): Promise<Link | undefined> {
  let link: Link | undefined;
  await secret.verifies((value) => {
    link = openLink(token, value);
    return link !== undefined;
  });
  return link;
}
