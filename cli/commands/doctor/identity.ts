import {
  GetEmailIdentityCommand,
  type GetEmailIdentityResponse,
  type SESv2Client,
} from '@aws-sdk/client-sesv2';
import { organisationOf } from './dmarc.ts';
import { type CheckResult, fail, ok, warn } from './finding.ts';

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

/** The identities that could cover an address, the most specific first. */
function identityNamesFor(address: string): Set<string> {
  const domain = domainOf(address);
  const labels = domain.split('.');
  const domains = labels
    .map((_, index) => labels.slice(index).join('.'))
    .filter((name) => name.length >= organisationOf(domain).length);
  const withoutPlusTag = address.replace(/\+[^@]*@/, '@');
  // A * stands for what a template fills in, and no identity has such a name.
  return new Set([address, withoutPlusTag, ...domains].filter((name) => !name.includes('*')));
}

export async function readSender(ses: SESv2Client, address: string): Promise<Sender> {
  const found: Identity[] = [];
  // One at a time, since SES allows about one such call a second.
  for (const name of identityNamesFor(address)) {
    try {
      const identity = await ses.send(new GetEmailIdentityCommand({ EmailIdentity: name }));
      found.push({ ...identity, name });
    } catch (error) {
      if ((error as Error).name !== 'NotFoundException') throw error;
    }
  }
  const signers = found.filter(({ name }) => !name.includes('@'));
  return {
    domain: domainOf(address),
    region: await ses.config.region(),
    identity: found.find((one) => one.VerifiedForSendingStatus) ?? found[0],
    signer: signers.find((one) => one.DkimAttributes?.Status === 'SUCCESS') ?? signers[0],
  };
}

const sesCommand = ({ region }: Sender, command: string, name: string): string =>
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

/** Where the TXT record for a key of your own belongs. */
export const ownKeyName = ({ signer }: Sender): string =>
  `${signer?.DkimAttributes?.Tokens?.[0]}._domainkey.${signer?.name}`;

export const addCnames = (records: { name: string; value: string }[]): string =>
  records.map(({ name, value }) => `Add: ${name} CNAME ${value}`).join('\n');

export const mailFromHost = ({ region }: Sender): string => `feedback-smtp.${region}.amazonses.com`;

const createIdentity = (sender: Sender): string =>
  `Run: ${sesCommand(sender, 'create-email-identity', sender.domain)}`;

export function checkIdentity(sender: Sender): CheckResult {
  const { identity, region } = sender;
  if (!identity) return fail(`SES has no identity for it in ${region}.`, createIdentity(sender));
  const { name, VerifiedForSendingStatus, VerificationStatus: status } = identity;
  if (VerifiedForSendingStatus) return ok(`The identity ${name} is verified.`);
  const cure = name.includes('@')
    ? `Follow the link that SES mailed to ${name}.`
    : 'Mend DKIM, as its findings say. SES verifies a domain by those records.';
  return fail(`The identity ${name} is not verified (${status}), so its mail waits.`, cure);
}

const hasSigningOff = (identity?: Identity): boolean =>
  identity?.DkimAttributes?.Status === 'SUCCESS' && !identity.DkimAttributes.SigningEnabled;

export function checkSigning(sender: Sender): CheckResult {
  const { identity, signer, domain } = sender;
  if (!signer) return fail(`SES has no DKIM keys for ${domain}.`, createIdentity(sender));
  const { Status = 'NOT_STARTED', SigningAttributesOrigin } = signer.DkimAttributes ?? {};
  if (Status === 'SUCCESS') {
    const off = [identity, signer].find(hasSigningOff);
    if (!off) return ok(`SES signs with the DKIM keys of ${signer.name}.`);
    const command = sesCommand(sender, 'put-email-identity-dkim-attributes', off.name);
    return fail(`DKIM signing is off for ${off.name}.`, `Run: ${command} --signing-enabled`);
  }

  const detail = `DKIM for ${signer.name} is ${Status}.`;
  if (SigningAttributesOrigin === 'EXTERNAL') {
    return fail(detail, `Publish your public key as TXT at ${ownKeyName(sender)}.`);
  }
  const isSesLooking = Status === 'PENDING' || Status === 'TEMPORARY_FAILURE';
  if (isSesLooking) {
    const cure = `${addCnames(dkimRecords(sender))}\nSES looks for these for up to 72 hours.`;
    return fail(detail, cure);
  }
  const restart = sesCommand(sender, 'put-email-identity-dkim-signing-attributes', signer.name);
  return fail(
    detail,
    `Run: ${restart} --signing-attributes-origin AWS_SES\n` +
      'Then run this again, for the records to add.',
  );
}

export function checkMailFrom(sender: Sender): CheckResult {
  const { name = sender.domain, MailFromAttributes } = sender.identity ?? {};
  const { MailFromDomain, MailFromDomainStatus, BehaviorOnMxFailure } = MailFromAttributes ?? {};
  const command = sesCommand(sender, 'put-email-identity-mail-from-attributes', name);
  const setTo = (domain: string): string => `${command} --mail-from-domain ${domain}`;
  if (!MailFromDomain) {
    return warn(
      "The MAIL FROM domain is SES's own. SPF passes, but does not count for DMARC.",
      `Set mailFromDomain on the EmailIdentity, or run: ${setTo(`bounce.${sender.domain}`)}`,
    );
  }
  if (MailFromDomainStatus === 'SUCCESS') return ok(`The MAIL FROM domain is ${MailFromDomain}.`);

  const detail = `The MAIL FROM domain ${MailFromDomain} is ${MailFromDomainStatus}`;
  let cure = `Add: ${MailFromDomain} MX 10 ${mailFromHost(sender)}`;
  if (MailFromDomainStatus === 'FAILED') {
    cure += `\nSES has stopped looking, so then run: ${setTo(MailFromDomain)}`;
  }
  return BehaviorOnMxFailure === 'REJECT_MESSAGE'
    ? fail(`${detail}, so SES refuses every mail.`, cure)
    : warn(`${detail}, so SES uses its own.`, cure);
}
