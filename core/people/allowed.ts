import { bareAddress } from '../../base/address.ts';
import { parsePhone } from '../../base/phone.ts';

export const USER_PREFIX = 'user:';

/** Reads an entry of `allowRecipients`: an address, `@domain`, a phone number or `user:<id>`. Gives it as it is compared. */
export function parseAllowed(entry: string): string | undefined {
  if (entry.startsWith(USER_PREFIX)) return entry.length > USER_PREFIX.length ? entry : undefined;
  const domain = /^\*?@(.*)$/.exec(entry.trim())?.[1];
  return (
    domain ? bareAddress(`x@${domain}`)?.slice(1) : (bareAddress(entry) ?? parsePhone(entry))
  )?.toLowerCase();
}

/** SES's mailbox simulator reaches nobody, so it is always allowed. */
export const isAllowed = (allowed: string[], address: string): boolean =>
  [...allowed, '@simulator.amazonses.com'].some((entry) =>
    entry.startsWith('@') ? address.toLowerCase().endsWith(entry) : address.toLowerCase() === entry,
  );
