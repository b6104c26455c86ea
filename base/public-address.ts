import ipaddr from 'ipaddr.js';

const LONGEST_URL = 2000;

export function isPublicAddress(ip: string): boolean {
  const address = ipaddr.process(ip);
  if (address.range() !== 'unicast') return false;
  // IPv6 is given out only from 2000::/3. The rest holds ways to write a private IPv4 address.
  return address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3'));
}

/** For a URL's `hostname`. A name that passes must still be judged when it is resolved. */
export function mayBePublic(hostname: string): boolean {
  // Without the brackets of an IPv6 address, or the final dot of a name.
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  if (ipaddr.isValid(host)) return isPublicAddress(host);
  return host.includes('.') && !/\.(localhost|local|internal)$/.test(host);
}

export function isWebhookUrl(text: string): boolean {
  if (text.length > LONGEST_URL || !URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return protocol === 'https:' && !username && !password && mayBePublic(hostname);
}
