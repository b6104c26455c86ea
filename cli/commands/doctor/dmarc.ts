// Policy discovery and alignment, as in RFC 7489.
import { getDomain } from 'tldts';
import type { Dns } from './dns.ts';
import { type CheckResult, fail, type Level, ok, unknown, warn } from './finding.ts';

const POLICIES = ['none', 'quarantine', 'reject'];

export const organisationOf = (domain: string): string =>
  getDomain(domain, { allowPrivateDomains: true }) ?? domain;

export interface Dmarc {
  result: CheckResult;
  /** Where the record is, or should be. */
  name: string;
  tags: Record<string, string | undefined>;
}

const DMARC_RECORD = /^[vV]\s*=\s*DMARC1\s*(;|$)/;

/** The record to begin with, and what to do after it. */
const starterRecord = (name: string, organisation: string): string =>
  `${name} TXT "v=DMARC1; p=none; rua=mailto:dmarc@${organisation}"\n` +
  'p=none is the safe start. ' +
  'This check warns until you raise it to quarantine, once all your senders pass.';

/** Reads the domain's own record, or else that of its organisation. */
export async function readDmarc(dns: Dns, domain: string): Promise<Dmarc> {
  const organisation = organisationOf(domain);
  for (const owner of new Set([domain, organisation])) {
    const name = `_dmarc.${owner}`;
    const texts = await dns.txt(name);
    const [record, second] = texts.filter((text) => DMARC_RECORD.test(text));
    if (record === undefined) continue;
    if (second !== undefined) {
      const result = fail(
        `${name} has more than one record, which voids them all.`,
        `Delete all but one TXT record at ${name}.`,
      );
      return { name, tags: {}, result };
    }
    const tags = tagsIn(record);
    if (!hasValidPolicy(tags)) {
      const result = fail(
        `The record at ${name} has no valid policy.`,
        `Set p, and any sp, to none, quarantine or reject: ${starterRecord(name, organisation)}`,
      );
      return { name, tags, result };
    }
    // sp is the policy for subdomains.
    const policyTag = owner !== domain && tags.sp ? 'sp' : 'p';
    return { name, tags, result: checkPolicy(name, policyTag, tags) };
  }
  const name = `_dmarc.${organisation}`;
  const result = fail(
    'There is no DMARC record, which Gmail and Yahoo ask of bulk senders.',
    `Add: ${starterRecord(name, organisation)}`,
  );
  return { name, tags: {}, result };
}

function tagsIn(record: string): Dmarc['tags'] {
  const pairs = record.split(';').map((tag) => tag.split('='));
  return Object.fromEntries(pairs.map((pair) => pair.map((side) => side.trim().toLowerCase())));
}

const hasValidPolicy = ({ p = '', sp = 'none' }: Dmarc['tags']): boolean =>
  POLICIES.includes(p) && POLICIES.includes(sp);

function checkPolicy(name: string, tag: string, tags: Dmarc['tags']): CheckResult {
  const { [tag]: policy, pct = '100' } = tags;
  const detail = `${name} sets the policy ${policy}.`;
  // Mail outside pct gets the next weaker policy. After reject that is quarantine, which will do.
  if (policy === 'quarantine' && Number.parseInt(pct, 10) < 100) {
    return warn(
      `${detail} With pct=${pct}, it stops only that percentage of forged mail.`,
      `Once its reports show that all your senders pass, remove pct at ${name}.`,
    );
  }
  if (policy !== 'none') return ok(detail);
  return warn(
    `${detail} It stops no forged mail.`,
    `Once its reports show that all your senders pass, set ${tag}=quarantine at ${name}.`,
  );
}

/** The domain for which DKIM or SPF would pass, and the worst that its own checks found. */
export interface Authentication {
  domain?: string;
  level: Level;
}

/** DMARC passes if DKIM or SPF does, for a domain that is aligned with `from`. */
export function checkAlignment(
  from: string,
  { name, tags }: Dmarc,
  dkim: Authentication,
  spf: Authentication,
): CheckResult {
  const methods = [
    { method: 'DKIM', tag: 'adkim', ...dkim },
    { method: 'SPF', tag: 'aspf', ...spf },
  ].map(({ method, tag, domain = '', level }) => {
    const mode = tags[tag] === 's' ? 'strict' : 'relaxed';
    const alignsIfRelaxed = level !== 'fail' && organisationOf(domain) === organisationOf(from);
    const aligns = alignsIfRelaxed && (mode === 'relaxed' || domain === from);
    return { method, tag, domain, level, mode, alignsIfRelaxed, aligns };
  });
  const passing = methods.filter(({ aligns, level }) => aligns && level !== 'unknown');
  const passes = passing.map(({ method, domain, mode }) => `${method} (${domain}, ${mode})`);
  const detail = `DMARC passes by ${passes.join(' and ')}.`;
  if (passing.some(({ method }) => method === 'DKIM')) return ok(detail);
  if (methods.some(({ aligns, level }) => aligns && level === 'unknown')) {
    return unknown('DKIM or SPF could not be checked.', 'See those findings.');
  }

  const tooStrict = methods.find(({ alignsIfRelaxed, aligns }) => alignsIfRelaxed && !aligns);
  const cure = tooStrict
    ? `Set ${tooStrict.tag}=r at ${name}, or verify ${from} itself in SES, with DKIM.`
    : 'Mend DKIM, as its findings say.';
  if (passing.length > 0) {
    return warn(`${detail} Without DKIM, it fails once a mail is forwarded.`, cure);
  }
  if (!tooStrict) return fail(`DMARC fails: neither DKIM nor SPF passes for ${from}.`, cure);
  const { method, domain, tag } = tooStrict;
  const cause = `${method} is for ${domain}, and ${tag}=s asks for ${from} exactly`;
  return fail(`DMARC fails: ${cause}.`, cure);
}
