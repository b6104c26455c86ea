import ipaddr from 'ipaddr.js';

/** IPv6 is given out only from 2000::/3. The rest holds ways to write a private IPv4 address. */
export function isPublicAddress(ip: string): boolean {
  const address = ipaddr.process(ip);
  return (
    address.range() === 'unicast' &&
    (address.kind() === 'ipv4' || address.match(ipaddr.parseCIDR('2000::/3')))
  );
}

/** For a URL's `hostname`. A name can be judged only when it is resolved. */
export function mayBePublic(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  return ipaddr.isValid(host)
    ? isPublicAddress(host)
    : host.includes('.') && !/\.(localhost|local|internal)$/.test(host);
}

export function isWebhookUrl(text: string): boolean {
  if (text.length > 2000 || !URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return protocol === 'https:' && !username && !password && mayBePublic(hostname);
}
