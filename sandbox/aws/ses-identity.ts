import { hash } from '../../base/hash.ts';
import type { World } from '../world.ts';
import { AwsError } from './protocol.ts';

/**
 * An identity in the template counts as verified, with Easy DKIM and any MAIL FROM domain in
 * working order.
 */
export function describeIdentity({ resources }: World, name: string): object {
  const identity = resources.all('SES::EmailIdentity').find(({ ref }) => ref === name);
  if (!identity) {
    throw new AwsError('NotFoundException', `Email identity ${name} does not exist.`, 404);
  }
  const { MailFromDomain, BehaviorOnMxFailure = 'USE_DEFAULT_VALUE' } =
    identity.props.MailFromAttributes ?? {};
  return {
    IdentityType: 'DOMAIN',
    VerifiedForSendingStatus: true,
    VerificationStatus: 'SUCCESS',
    DkimAttributes: {
      SigningEnabled: true,
      Status: 'SUCCESS',
      SigningAttributesOrigin: 'AWS_SES',
      SigningHostedZone: 'dkim.amazonses.com',
      Tokens: [1, 2, 3].map((number) => hash(name, number)),
    },
    MailFromAttributes: {
      BehaviorOnMxFailure,
      MailFromDomain,
      MailFromDomainStatus: MailFromDomain && 'SUCCESS',
    },
  };
}
