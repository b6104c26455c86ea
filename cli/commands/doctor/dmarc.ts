// Policy discovery and alignment, as in RFC 7489.
import { getDomain } from 'tldts';
import type { Dns } from './dns.ts';
import { fail, type Level, ok, unknown, type Verdict, warn } from './finding.ts';

const POLICIES = ['none', 'quarantine', 'reject'];

export const organisationOf = (domain: string): string =>
  getDomain(domain, { allowPrivateDomains: true }) ?? domain;

export interface Dmarc {
  verdict: Verdict;
  /** Where the record is, or should be. */
  name: string;
  tags: Record<string, string | undefined>;
}

export async function readDmarc(dns: Dns, domain: string): Promise<Dmarc> {
  const organisation = organisationOf(domain);
  const wanted = `"v=DMARC1; p=none; rua=mailto:dmarc@${organisation}"`;
  const then =
    'p=none is the safe start. This check warns until you raise it to quarantine, once all your senders pass.';
  for (const owner of new Set([domain, organisation])) {
    const name = `_dmarc.${owner}`;
    const [record, second] = (await dns.txt(name)).filter((text) =>
      /^[vV]\s*=\s*DMARC1\s*(;|$)/.test(text),
    );
    if (record === undefined) continue;
    if (second !== undefined)
      return {
        name,
        tags: {},
        verdict: fail(
          `${name} has more than one record, which voids them all.`,
          `Delete all but one TXT record at ${name}.`,
        ),
      };
    const tags: Dmarc['tags'] = Object.fromEntries(
      record.split(';').map((tag) => tag.split('=').map((side) => side.trim().toLowerCase())),
    );
    if (![tags.p, tags.sp ?? 'none'].every((policy = '') => POLICIES.includes(policy)))
      return {
        name,
        tags,
        verdict: fail(
          `The record at ${name} has no valid policy.`,
          `Set p, and any sp, to none, quarantine or reject: ${name} TXT ${wanted}\n${then}`,
        ),
      };
    const tag = owner !== domain && tags.sp ? 'sp' : 'p';
    const detail = `${name} sets the policy ${tags[tag]}.`;
    const cure = `Once its reports show that all your senders pass, set ${tag}=quarantine at ${name}.`;
    return {
      name,
      tags,
      verdict: tags[tag] === 'none' ? warn(`${detail} It stops no forged mail.`, cure) : ok(detail),
    };
  }
  const name = `_dmarc.${organisation}`;
  return {
    name,
    tags: {},
    verdict: fail(
      'There is no DMARC record, which Gmail and Yahoo ask of bulk senders.',
      `Add: ${name} TXT ${wanted}\n${then}`,
    ),
  };
}

/** The domain for which DKIM or SPF would pass, and the worst that its own checks found. */
export interface Proof {
  domain?: string;
  level: Level;
}

export function checkAlignment(
  from: string,
  { name, tags }: Dmarc,
  dkim: Proof,
  spf: Proof,
): Verdict {
  const ways = [
    { way: 'DKIM', tag: 'adkim', ...dkim },
    { way: 'SPF', tag: 'aspf', ...spf },
  ].map(({ way, tag, domain = '', level }) => {
    const related = level !== 'fail' && organisationOf(domain) === organisationOf(from);
    const mode = tags[tag] === 's' ? 'strict' : 'relaxed';
    return {
      way,
      tag,
      domain,
      level,
      mode,
      related,
      aligned: related && (mode === 'relaxed' || domain === from),
    };
  });
  const passing = ways.filter(({ aligned, level }) => aligned && level !== 'unknown');
  const detail = `DMARC passes by ${passing.map(({ way, domain, mode }) => `${way} (${domain}, ${mode})`).join(' and ')}.`;
  if (passing[0]?.way === 'DKIM') return ok(detail);
  if (ways.some(({ aligned, level }) => aligned && level === 'unknown'))
    return unknown('DKIM or SPF could not be checked.', 'See those findings.');
  const strict = ways.find(({ related, aligned }) => related && !aligned);
  const cure = strict
    ? `Set ${strict.tag}=r at ${name}, or verify ${from} itself in SES, with DKIM.`
    : 'Mend DKIM, as its findings say.';
  if (passing.length > 0)
    return warn(`${detail} Without DKIM, it fails once a mail is forwarded.`, cure);
  const cause = strict
    ? `${strict.way} is for ${strict.domain}, and ${strict.tag}=s asks for ${from} exactly`
    : `neither DKIM nor SPF passes for ${from}`;
  return fail(`DMARC fails: ${cause}.`, cure);
}
