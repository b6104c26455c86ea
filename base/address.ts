import { domainToASCII } from 'node:url';
import { hash } from './hash.ts';

const LOCAL_PART = /^[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*$/;
const DOMAIN = /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}$/;

const LONGEST_MAILBOX = 1000;
const LONGEST_LOCAL_PART = 64;
const LONGEST_ADDRESS = 254;

export interface Mailbox {
  name: string;
  /** Bare and 7-bit, as SES needs it. The local part keeps its letter case. */
  address: string;
}

/** Reads one address, with or without a display name. A list is not one address. */
export function parseMailbox(text: string): Mailbox | undefined {
  if (text.length > LONGEST_MAILBOX) return undefined;
  const trimmed = text.trim();
  const [, beforeBrackets = '', bare = trimmed] = /^(.*)<([^<>]*)>$/.exec(trimmed) ?? [];
  const name = readDisplayName(beforeBrackets);
  if (name === undefined) return undefined;
  const address = readAddress(bare);
  return address === undefined ? undefined : { name, address };
}

function readDisplayName(text: string): string | undefined {
  const quoted = /^"((?:[^"\\]|\\.)*)"$/.exec(text.trim())?.[1];
  if (quoted !== undefined) return quoted.replace(/\\(.)/g, '$1');
  const holdsAnotherAddress = /[<>]|@.*[,;]/.test(text);
  return holdsAnotherAddress ? undefined : text.trim();
}

function readAddress(text: string): string | undefined {
  const [local = '', host = '', extra] = text.trim().split('@');
  if (extra !== undefined) return undefined;
  // domainToASCII reads a URL's host, so it would cut at a slash and undo percent-encoding.
  if (/[/\\?#%:\s]/.test(host)) return undefined;
  const domain = domainToASCII(host).replace(/\.$/, '');
  if (!isLocalPart(local) || !DOMAIN.test(domain)) return undefined;

  const address = `${local}@${domain}`;
  return address.length > LONGEST_ADDRESS ? undefined : address;
}

/** Whether it can stand before an @. */
export const isLocalPart = (text: string): boolean =>
  text.length <= LONGEST_LOCAL_PART && LOCAL_PART.test(text);

export const bareAddress = (text: string): string | undefined => parseMailbox(text)?.address;

/** How the ledger knows a bare address: the same for every letter case. */
export const addressHash = (address: string): string => hash(address.toLowerCase());

/** `a***@example.com` for an email address, or `+82***78` for a phone number in E.164. */
export function maskAddress(address: string): string {
  if (!address.includes('@')) return `${address.slice(0, 3)}***${address.slice(-2)}`;
  // The first character is kept, unless it is the whole local part.
  return address.toLowerCase().replace(/^(?:([^@])[^@]+|[^@])@/, '$1***@');
}

/** An email address, perhaps with its @ percent-encoded, or a phone number in E.164. */
const ADDRESS_IN_TEXT = /[^\s@:,;|<>"]+(?:@|%40)[^\s@%:,;|<>"/]+\.[^\s@%:,;|<>"/]+|\+\d{8,15}/g;

/** For a key, which a template may have made from an address. */
export const maskAddressesIn = (text: string): string =>
  text.replace(ADDRESS_IN_TEXT, (address) => maskAddress(address.replace('%40', '@')));

/** Whether an SES identity may send from an address. A domain covers its subdomains. */
export function identityCovers(identity: string, address: string): boolean {
  if (identity.includes('@')) {
    // An address identity is case-sensitive.
    const withoutPlusTag = address.replace(/\+[^@]*@/, '@');
    return identity === address || identity === withoutPlusTag;
  }
  const domain = identity.toLowerCase();
  return address.endsWith(`@${domain}`) || address.endsWith(`.${domain}`);
}
