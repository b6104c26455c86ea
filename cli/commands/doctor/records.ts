// Checks a sender's DNS records against what SES and receivers expect.

import { type Authentication, checkAlignment, type Dmarc, readDmarc } from './dmarc.ts';
import { type Dns, unanswered } from './dns.ts';
import { type CheckResult, fail, ok, warn } from './finding.ts';
import {
  addCnames,
  checkSigning,
  dkimRecords,
  mailFromHost,
  ownKeyName,
  type Sender,
} from './identity.ts';
import { checkSpf } from './spf.ts';

const HAS_PUBLIC_KEY = /(^|;)\s*p\s*=\s*[^;\s]/;

async function checkOwnKey(dns: Dns, name: string): Promise<CheckResult> {
  const texts = await dns.txt(name);
  if (texts.some((text) => HAS_PUBLIC_KEY.test(text))) return ok(`${name} has a public key.`);
  return fail(`${name} has no public key.`, `Add: ${name} TXT "p=<your public key>"`);
}

async function checkDkim(dns: Dns, sender: Sender): Promise<CheckResult> {
  const wanted = dkimRecords(sender);
  if (wanted.length === 0) return checkOwnKey(dns, ownKeyName(sender));
  const found = await Promise.all(wanted.map(({ name }) => dns.cname(name)));
  const wrong = wanted.filter(({ value }, index) => !found[index]?.includes(value.toLowerCase()));
  if (wrong.length === 0) return ok(`All ${wanted.length} DKIM records are in place.`);
  return fail(
    `Missing, or pointing elsewhere: ${wrong.length} of the ${wanted.length} DKIM records.`,
    addCnames(wrong),
  );
}

async function checkMailFromMx(dns: Dns, mailFrom: string, host: string): Promise<CheckResult> {
  const found = await dns.mx(mailFrom);
  const hosts = found.map(({ exchange }) => exchange || '.');
  const cure = `Make this the only MX record there: ${mailFrom} MX 10 ${host}`;
  if (hosts.length === 0) return fail(`${mailFrom} has no MX record.`, cure);
  const detail = `The MX of ${mailFrom} is ${hosts.join(' and ')}.`;
  return hosts.length === 1 && hosts[0] === host ? ok(detail) : fail(detail, cure);
}

async function checkMx(dns: Dns, domain: string): Promise<CheckResult> {
  const found = await dns.mx(domain);
  if (found.some(({ exchange }) => exchange)) return ok(`${domain} has an MX record.`);
  const cause = found.length > 0 ? 'says by a null MX that it takes no mail' : 'has no MX record';
  return warn(
    `${domain} ${cause}. Replies may bounce, and some receivers refuse such a sender.`,
    `Publish: ${domain} MX 10 <your mailbox provider's host>`,
  );
}

const mailFromOf = (sender?: Sender): string | undefined =>
  sender?.identity?.MailFromAttributes?.MailFromDomain?.toLowerCase();

/** DKIM and SPF each count for DMARC only if SES uses them, and then as their records allow. */
function checkSenderAlignment(
  domain: string,
  sender: Sender,
  records: { dmarc: Dmarc; dkim?: CheckResult; spf?: CheckResult },
): CheckResult {
  const { dmarc } = records;
  if (dmarc.result.level === 'unknown') return dmarc.result;
  const isSigning = checkSigning(sender).level === 'ok';
  const usesMailFrom = sender.identity?.MailFromAttributes?.MailFromDomainStatus === 'SUCCESS';
  const dkim: Authentication = {
    domain: sender.signer?.name,
    level: isSigning && records.dkim ? records.dkim.level : 'fail',
  };
  const spf: Authentication = {
    domain: mailFromOf(sender),
    level: usesMailFrom && records.spf ? records.spf.level : 'fail',
  };
  return checkAlignment(domain, dmarc, dkim, spf);
}

/** By the check's name. With no `sender`, only what does not depend on SES is checked. */
export async function checkRecords(
  dns: Dns,
  domain: string,
  sender?: Sender,
): Promise<Record<string, CheckResult | undefined>> {
  const mailFrom = mailFromOf(sender);
  const hasKeys = sender?.signer?.DkimAttributes?.Tokens?.length;
  const [dkim, spf, mailFromMx, mx, dmarc] = await Promise.all([
    hasKeys ? checkDkim(dns, sender).catch(unanswered) : undefined,
    mailFrom ? checkSpf(dns, mailFrom).catch(unanswered) : undefined,
    mailFrom && sender
      ? checkMailFromMx(dns, mailFrom, mailFromHost(sender)).catch(unanswered)
      : undefined,
    checkMx(dns, domain).catch(unanswered),
    readDmarc(dns, domain).catch((error) => ({ name: '', tags: {}, result: unanswered(error) })),
  ]);
  return {
    dkim_records: dkim,
    spf,
    mail_from_mx: mailFromMx,
    mx,
    dmarc: dmarc.result,
    dmarc_alignment: sender && checkSenderAlignment(domain, sender, { dmarc, dkim, spf }),
  };
}
