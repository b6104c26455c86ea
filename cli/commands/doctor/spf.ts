import type { Dns } from './dns.ts';
import { type CheckResult, fail, ok, warn } from './finding.ts';

const SES = 'amazonses.com';
/** RFC 7208, section 4.6.4. */
const MOST_LOOKUPS = 10;
const NEED_A_LOOKUP = ['include', 'a', 'mx', 'ptr', 'exists'];
/** A term's qualifier, name and value. A modifier's name keeps its `=`. */
const TERM =
  /^([-+~?]?)(all$|(?:include|exists|ip4|ip6)(?=:.)|(?:a|mx|ptr)(?=$|[:/])|[a-z][\w.-]*=):?(.*?)\.?$/;

/** Receivers call this a permerror. */
class Broken extends Error {}

interface Term {
  /** Whether mail that matches it passes. */
  passes: boolean;
  name: string;
  value: string;
}

async function readTerms(dns: Dns, domain: string): Promise<Term[]> {
  const texts = await dns.txt(domain);
  const [record, second] = texts.filter((text) => /^v=spf1( |$)/i.test(text));
  if (record === undefined) throw new Broken(`${domain} has no SPF record.`);
  if (second !== undefined) {
    throw new Broken(`${domain} has more than one SPF record, which voids them all.`);
  }
  const [, ...words] = record.toLowerCase().trim().split(/ +/);
  return words.map((word) => {
    const [, qualifier = '', name, value = ''] = TERM.exec(word) ?? [];
    if (!name) {
      throw new Broken(`The SPF record of ${domain} has "${word}", which is not an SPF term.`);
    }
    return { passes: qualifier === '' || qualifier === '+', name, value };
  });
}

function countLookup(spent: { lookups: number }): void {
  spent.lookups++;
  if (spent.lookups <= MOST_LOOKUPS) return;
  throw new Broken(`The SPF record needs more than ${MOST_LOOKUPS} DNS lookups to reach SES.`);
}

/** Follows the record as a receiver would for mail from SES, whose own record need not be read. */
async function admits(
  dns: Dns,
  domain: string,
  spent: { lookups: number },
): Promise<'ses' | 'anyone' | undefined> {
  if (domain === SES) return 'ses';
  // A name with a macro depends on the message, so it cannot be followed.
  if (domain.includes('%')) return undefined;
  const terms = await readTerms(dns, domain);
  for (const { passes, name, value } of terms) {
    if (name === 'all') return passes ? 'anyone' : undefined;
    if (NEED_A_LOOKUP.includes(name)) countLookup(spent);
    if (name !== 'include') continue;
    const admitted = await admits(dns, value, spent);
    if (admitted) return passes ? admitted : undefined;
  }
  const redirect = terms.find(({ name }) => name === 'redirect=');
  if (!redirect) return undefined;
  countLookup(spent);
  return admits(dns, redirect.value, spent);
}

export async function checkSpf(dns: Dns, mailFrom: string): Promise<CheckResult> {
  const cure = `Make this the only SPF record there: ${mailFrom} TXT "v=spf1 include:${SES} ~all"`;
  try {
    const admitted = await admits(dns, mailFrom, { lookups: 0 });
    if (admitted === 'anyone') return warn(`The SPF record of ${mailFrom} lets anyone send.`, cure);
    return admitted
      ? ok(`The SPF record of ${mailFrom} includes SES.`)
      : fail(`The SPF record of ${mailFrom} does not include SES.`, cure);
  } catch (error) {
    if (error instanceof Broken) return fail(error.message, cure);
    throw error;
  }
}
