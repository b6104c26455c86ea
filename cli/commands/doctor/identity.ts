import {
  GetEmailIdentityCommand,
  type GetEmailIdentityResponse,
  type SESv2Client,
} from '@aws-sdk/client-sesv2';
import { organisationOf } from './dmarc.ts';
import { fail, ok, type Verdict, warn } from './finding.ts';

export type Identity = GetEmailIdentityResponse & { name: string };

/** How SES would send from an address. */
export interface Sender {
  domain: string;
  region: string;
  /** The most specific that is verified, or else that exists. */
  identity?: Identity;
  /** The domain whose DKIM keys it has, or inherits. */
  signer?: Identity;
}

export const domainOf = (address: string): string => address.slice(address.indexOf('@') + 1);

export async function readSender(ses: SESv2Client, address: string): Promise<Sender> {
  const domain = domainOf(address);
  const labels = domain.split('.');
  const domains = labels
    .map((_, index) => labels.slice(index).join('.'))
    .filter((name) => name.length >= organisationOf(domain).length);
  const found: Identity[] = [];
  // One at a time, since SES allows about one such call a second.
  for (const name of new Set([address, address.replace(/\+[^@]*@/, '@'), ...domains])) {
    try {
      found.push({
        ...(await ses.send(new GetEmailIdentityCommand({ EmailIdentity: name }))),
        name,
      });
    } catch (error) {
      if ((error as Error).name !== 'NotFoundException') throw error;
    }
  }
  const signers = found.filter(({ name }) => !name.includes('@'));
  return {
    domain,
    region: await ses.config.region(),
    identity: found.find((one) => one.VerifiedForSendingStatus) ?? found[0],
    signer: signers.find((one) => one.DkimAttributes?.Status === 'SUCCESS') ?? signers[0],
  };
}

const aws = ({ region }: Sender, command: string, name: string): string =>
  `aws sesv2 ${command} --region ${region} --email-identity ${name}`;

/** Easy DKIM's CNAMEs. There are none for a key of your own. */
export function dkimRecords({ signer }: Sender): { name: string; value: string }[] {
  const {
    Tokens = [],
    SigningAttributesOrigin,
    SigningHostedZone = 'dkim.amazonses.com',
  } = signer?.DkimAttributes ?? {};
  if (SigningAttributesOrigin === 'EXTERNAL') return [];
  return Tokens.map((token) => ({
    name: `${token}._domainkey.${signer?.name}`,
    value: `${token}.${SigningHostedZone}`,
  }));
}

export const addCnames = (records: { name: string; value: string }[]): string =>
  records.map(({ name, value }) => `Add: ${name} CNAME ${value}`).join('\n');

export const mailFromHost = ({ region }: Sender): string => `feedback-smtp.${region}.amazonses.com`;

export function checkIdentity(sender: Sender): Verdict {
  const { identity, domain, region } = sender;
  if (!identity)
    return fail(
      `SES has no identity for it in ${region}.`,
      `Run: ${aws(sender, 'create-email-identity', domain)}`,
    );
  const { name, VerifiedForSendingStatus, VerificationStatus } = identity;
  if (VerifiedForSendingStatus) return ok(`The identity ${name} is verified.`);
  return fail(
    `The identity ${name} is not verified (${VerificationStatus}), so its mail waits.`,
    name.includes('@')
      ? `Follow the link that SES mailed to ${name}.`
      : 'Mend DKIM, as its findings say. SES verifies a domain by those records.',
  );
}

export function checkSigning(sender: Sender): Verdict {
  const { identity, signer, domain } = sender;
  if (!signer)
    return fail(
      `SES has no DKIM keys for ${domain}.`,
      `Run: ${aws(sender, 'create-email-identity', domain)}`,
    );
  const { Status = 'NOT_STARTED' } = signer.DkimAttributes ?? {};
  if (Status === 'SUCCESS') {
    const off = [identity, signer].find(
      (one) => one?.DkimAttributes?.Status === 'SUCCESS' && !one.DkimAttributes.SigningEnabled,
    );
    return off
      ? fail(
          `DKIM signing is off for ${off.name}.`,
          `Run: ${aws(sender, 'put-email-identity-dkim-attributes', off.name)} --signing-enabled`,
        )
      : ok(`SES signs with the DKIM keys of ${signer.name}.`);
  }
  const detail = `DKIM for ${signer.name} is ${Status}.`;
  if (signer.DkimAttributes?.SigningAttributesOrigin === 'EXTERNAL')
    return fail(
      detail,
      `Publish your public key as TXT at ${signer.DkimAttributes.Tokens?.[0]}._domainkey.${signer.name}.`,
    );
  const restart = `Run: ${aws(sender, 'put-email-identity-dkim-signing-attributes', signer.name)} --signing-attributes-origin AWS_SES`;
  const isLooking = Status === 'PENDING' || Status === 'TEMPORARY_FAILURE';
  return fail(
    detail,
    isLooking
      ? `${addCnames(dkimRecords(sender))}\nSES looks for these for up to 72 hours.`
      : `${restart}\nThen run this again, for the records to add.`,
  );
}

export function checkMailFrom(sender: Sender): Verdict {
  const { name = sender.domain, MailFromAttributes } = sender.identity ?? {};
  const { MailFromDomain, MailFromDomainStatus, BehaviorOnMxFailure } = MailFromAttributes ?? {};
  const set = (domain: string): string =>
    `${aws(sender, 'put-email-identity-mail-from-attributes', name)} --mail-from-domain ${domain}`;
  if (!MailFromDomain)
    return warn(
      "The MAIL FROM domain is SES's own. SPF passes, but does not count for DMARC.",
      `Set mailFromDomain on the EmailIdentity, or run: ${set(`bounce.${sender.domain}`)}`,
    );
  if (MailFromDomainStatus === 'SUCCESS') return ok(`The MAIL FROM domain is ${MailFromDomain}.`);
  const detail = `The MAIL FROM domain ${MailFromDomain} is ${MailFromDomainStatus}`;
  const again =
    MailFromDomainStatus === 'FAILED'
      ? `\nSES has stopped looking, so then run: ${set(MailFromDomain)}`
      : '';
  const cure = `Add: ${MailFromDomain} MX 10 ${mailFromHost(sender)}${again}`;
  return BehaviorOnMxFailure === 'REJECT_MESSAGE'
    ? fail(`${detail}, so SES refuses every mail.`, cure)
    : warn(`${detail}, so SES uses its own.`, cure);
}
