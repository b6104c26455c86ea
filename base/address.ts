import { domainToASCII } from 'node:url';
import { hash } from './hash.ts';

const LOCAL_PART = /^[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*$/;
const DOMAIN = /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}$/;

export interface Mailbox {
  name: string;
  /** Bare and 7-bit, as SES needs it. The local part keeps its letter case. */
  address: string;
}

/** Reads one address, with or without a display name. A list is not one address. */
export function parseMailbox(text: string): Mailbox | undefined {
  if (text.length > 1000) return undefined;
  const trimmed = text.trim();
  const [, name = '', bare = trimmed] = /^(.*)<([^<>]*)>$/.exec(trimmed) ?? [];
  const quoted = /^"((?:[^"\\]|\\.)*)"$/.exec(name.trim())?.[1];
  if (quoted === undefined && /[<>]|@.*[,;]/.test(name)) return undefined;

  const [local = '', host = '', extra] = bare.trim().split('@');
  // domainToASCII reads a URL's host, so it would cut at a slash and undo percent-encoding.
  const domain = /[/\\?#%:\s]/.test(host) ? '' : domainToASCII(host).replace(/\.$/, '');
  const address = `${local}@${domain}`;
  if (extra !== undefined || !LOCAL_PART.test(local) || !DOMAIN.test(domain)) return undefined;
  if (local.length > 64 || address.length > 254) return undefined;
  return { name: quoted?.replace(/\\(.)/g, '$1') ?? name.trim(), address };
}

export const bareAddress = (text: string): string | undefined => parseMailbox(text)?.address;

/** How the ledger knows a bare address: the same for every letter case. */
export const addressHash = (address: string): string => hash(address.toLowerCase());

/** For an email address, or a phone number in E.164. */
export const maskAddress = (address: string): string =>
  address.includes('@')
    ? address.toLowerCase().replace(/^(?:([^@])[^@]+|[^@])@/, '$1***@')
    : `${address.slice(0, 3)}***${address.slice(-2)}`;

const ADDRESS_IN_TEXT = /[^\s@:,;|<>"]+(?:@|%40)[^\s@%:,;|<>"/]+\.[^\s@%:,;|<>"/]+|\+\d{8,15}/g;

/** For a key, which a template may have made from an address. */
export const maskAddressesIn = (text: string): string =>
  text.replace(ADDRESS_IN_TEXT, (address) => maskAddress(address.replace('%40', '@')));
