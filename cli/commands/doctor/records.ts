import { checkAlignment, type Proof, readDmarc } from './dmarc.ts';
import { type Dns, unanswered } from './dns.ts';
import { fail, ok, type Verdict, warn } from './finding.ts';
import { addCnames, checkSigning, dkimRecords, mailFromHost, type Sender } from './identity.ts';
import { checkSpf } from './spf.ts';

async function checkDkim(dns: Dns, sender: Sender): Promise<Verdict> {
  const wanted = dkimRecords(sender);
  if (wanted.length === 0) {
    const name = `${sender.signer?.DkimAttributes?.Tokens?.[0]}._domainkey.${sender.signer?.name}`;
    return (await dns.txt(name)).some((text) => /(^|;)\s*p\s*=\s*[^;\s]/.test(text))
      ? ok(`${name} has a public key.`)
      : fail(`${name} has no public key.`, `Add: ${name} TXT "p=<your public key>"`);
  }
  const found = await Promise.all(wanted.map(({ name }) => dns.cname(name)));
  const wrong = wanted.filter(({ value }, index) => !found[index]?.includes(value.toLowerCase()));
  return wrong.length === 0
    ? ok(`All ${wanted.length} DKIM records are in place.`)
    : fail(
        `Missing, or pointing elsewhere: ${wrong.length} of the ${wanted.length} DKIM records.`,
        addCnames(wrong),
      );
}

async function checkMailFromMx(dns: Dns, mailFrom: string, host: string): Promise<Verdict> {
  const hosts = (await dns.mx(mailFrom)).map(({ exchange }) => exchange || '.');
  if (hosts.length === 1 && hosts[0] === host) return ok(`The MX of ${mailFrom} is ${host}.`);
  return fail(
    hosts.length === 0
      ? `${mailFrom} has no MX record.`
      : `The MX of ${mailFrom} is ${hosts.join(' and ')}.`,
    `Make this the only MX record there: ${mailFrom} MX 10 ${host}`,
  );
}

async function checkMx(dns: Dns, domain: string): Promise<Verdict> {
  const found = await dns.mx(domain);
  if (found.some(({ exchange }) => exchange)) return ok(`${domain} has an MX record.`);
  return warn(
    `${domain} ${found.length > 0 ? 'says by a null MX that it takes no mail' : 'has no MX record'}. Replies may bounce, and some receivers refuse such a sender.`,
    `Publish: ${domain} MX 10 <your mailbox provider's host>`,
  );
}

/** By the check's name. With no `sender`, only what does not depend on SES is checked. */
export async function checkRecords(
  dns: Dns,
  domain: string,
  sender?: Sender,
): Promise<Record<string, Verdict | undefined>> {
  const { MailFromDomain, MailFromDomainStatus } = sender?.identity?.MailFromAttributes ?? {};
  const mailFrom = MailFromDomain?.toLowerCase();
  const [dkim, spf, mailFromMx, mx, dmarc] = await Promise.all([
    sender?.signer?.DkimAttributes?.Tokens?.length
      ? checkDkim(dns, sender).catch(unanswered)
      : undefined,
    mailFrom ? checkSpf(dns, mailFrom).catch(unanswered) : undefined,
    mailFrom && sender
      ? checkMailFromMx(dns, mailFrom, mailFromHost(sender)).catch(unanswered)
      : undefined,
    checkMx(dns, domain).catch(unanswered),
    readDmarc(dns, domain).catch((error) => ({ name: '', tags: {}, verdict: unanswered(error) })),
  ]);
  const proof = (name?: string, inUse?: boolean, record?: Verdict): Proof => ({
    domain: name,
    level: inUse && record ? record.level : 'fail',
  });
  const alignment =
    dmarc.verdict.level === 'unknown'
      ? dmarc.verdict
      : sender &&
        checkAlignment(
          domain,
          dmarc,
          proof(sender.signer?.name, checkSigning(sender).level === 'ok', dkim),
          proof(mailFrom, MailFromDomainStatus === 'SUCCESS', spf),
        );
  return {
    dkim_records: dkim,
    spf,
    mail_from_mx: mailFromMx,
    mx,
    dmarc: dmarc.verdict,
    dmarc_alignment: sender && alignment,
  };
}
