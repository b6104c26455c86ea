import { bareAddress } from './address.ts';

/** Reads an entry of `allowRecipients`: an address, or `@domain` for all of a domain. Gives it as it is compared. */
export function parseAllowed(entry: string): string | undefined {
  const domain = /^\*?@(.*)$/.exec(entry.trim())?.[1];
  return (domain ? bareAddress(`x@${domain}`)?.slice(1) : bareAddress(entry))?.toLowerCase();
}

/** SES's mailbox simulator reaches nobody, so it is always allowed. */
export const isAllowed = (allowed: string[], address: string): boolean =>
  [...allowed, '@simulator.amazonses.com'].some((entry) =>
    entry.startsWith('@') ? address.toLowerCase().endsWith(entry) : address.toLowerCase() === entry,
  );
