// Tokens are in sent mail for good. Whatever else changes here, format 1 must still open.

import { createCipheriv, createDecipheriv, createHash, createHmac } from 'node:crypto';
import type { Channel } from '../../channels/specs.ts';
import type { Handle } from '../ledger/ledger.ts';
import type { SigningSecret } from '../runtime/secret.ts';

/** What a link in a mail stands for. It has no address, and is encrypted, so that not even the address's hash shows. */
export interface Link {
  notificationId: string;
  /** No later than the mail. */
  sentAt: number;
  channel: Channel;
  /** The user's, if there is one, and then the address's. */
  owners: Handle[];
  userId?: string;
  topic?: string;
  locale?: string;
  timeZone?: string;
  isMarketing: boolean;
  campaignKey?: Handle;
  round?: number;
}

const FORMAT = Buffer.from([1]);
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
] as const;
const [NONCE, TAG] = [12, 16];

/** A mail header holds under 1,000 characters. A longer id is left out; the link still works, by its hash. */
const LONGEST_USER_ID = 128;

const keyOf = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export function sealLink(link: Link, secret: string): string {
  const fitting = {
    ...link,
    userId:
      Buffer.byteLength(JSON.stringify(link.userId ?? '')) <= LONGEST_USER_ID
        ? link.userId
        : undefined,
  };
  const text = JSON.stringify(FIELDS.map((field) => fitting[field]));
  // Made from the text, so that one link is always the same token, and two links never share a nonce.
  const nonce = createHmac('sha256', secret).update(text).digest().subarray(0, NONCE);
  const cipher = createCipheriv('aes-256-gcm', keyOf(secret), nonce).setAAD(FORMAT);
  const sealed = [cipher.update(text), cipher.final()];
  return Buffer.concat([FORMAT, nonce, ...sealed, cipher.getAuthTag()]).toString('base64url');
}

export function openLink(token: string, secret: string): Link | undefined {
  const bytes = Buffer.from(token, 'base64url');
  // Node's decoder skips stray characters and spare bits, which would let an altered token pass.
  if (bytes.toString('base64url') !== token) return undefined;
  try {
    const decipher = createDecipheriv('aes-256-gcm', keyOf(secret), bytes.subarray(1, 1 + NONCE), {
      authTagLength: TAG,
    });
    decipher.setAAD(bytes.subarray(0, 1)).setAuthTag(bytes.subarray(-TAG));
    const values = JSON.parse(
      Buffer.concat([
        decipher.update(bytes.subarray(1 + NONCE, -TAG)),
        decipher.final(),
      ]).toString(),
    );
    return Object.fromEntries(
      FIELDS.map((field, index) => [field, values[index] ?? undefined]),
    ) as unknown as Link;
  } catch {
    return undefined;
  }
}

export async function readLink(token: string, secret: SigningSecret): Promise<Link | undefined> {
  let link: Link | undefined;
  await secret.verifies((value) => {
    link = openLink(token, value);
    return link !== undefined;
  });
  return link;
}
