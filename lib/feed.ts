// `Feed.ses(…)` and the rest, for `addFeed`. Most are made from a provider's spec in channels/.

import { Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { ProviderSpec } from '../channels/provider.ts';
import type { ListedProvider } from '../channels/specs.ts';
import { PROVIDERS } from '../channels/specs.ts';
import type { SignedFeedKind } from '../core/stack/providers.ts';

/** A source of receipts from outside the stack. Postroom's own SES events need none. */
export type Feed =
  | { readonly kind: 'ses'; readonly topicArns: string[] }
  | { readonly kind: SignedFeedKind; readonly secret?: ISecret; readonly header?: string };

type FeedSpec = Extract<ListedProvider, { receipts: 'feed' }>;

/** One for each provider that posts its receipts. A missing `secret` is generated, if it can be. */
type ProviderFeeds = {
  [Spec in FeedSpec as Spec['name']]: Spec['feedSecret'] extends 'ours'
    ? (options?: { secret?: ISecret }) => Feed
    : (options: { secret: ISecret }) => Feed;
};

function providerFeed({ name, feedSecret }: ProviderSpec, secret: ISecret | undefined): Feed {
  if (feedSecret === 'theirs' && !secret?.secretArn) {
    throw new Error(`Feed.${name} needs the secret in which you keep what the provider gave you`);
  }
  return { kind: name as SignedFeedKind, secret };
}

const providerFeeds = PROVIDERS.filter(({ receipts }) => receipts === 'feed').map((spec) => [
  spec.name,
  (options?: { secret?: ISecret }) => providerFeed(spec, options?.secret),
]);

const TOPIC_ARN = /^arn:[\w-]+:sns:[a-z0-9-]+:\d{12}:[\w-]+$/;

export const Feed = {
  /**
   * SES events that SNS posts over HTTPS. Only the topics listed are heard, or have their
   * subscription confirmed.
   */
  ses({ topicArns }: { topicArns: string[] }): Feed {
    const rule = 'Feed.ses needs the full ARN of each standard SNS topic, with no wildcard';
    if (topicArns.length === 0) throw new Error(rule);
    const wrong = topicArns.find((arn) => !Token.isUnresolved(arn) && !TOPIC_ARN.test(arn));
    if (wrong !== undefined) throw new Error(`${rule}; got "${wrong}"`);
    return { kind: 'ses', topicArns };
  },

  /** Receipts signed with a hex HMAC-SHA256 of the body. With no `secret`, one is generated. */
  sendhq(options: { secret?: ISecret; header?: string } = {}): Feed {
    const { secret, header = 'X-SendHQ-Signature' } = options;
    if (!/^[\w-]+$/.test(header)) {
      throw new Error(
        `Feed.sendhq needs a header name of letters, digits and hyphens; got "${header}"`,
      );
    }
    return { kind: 'sendhq', secret, header: header.toLowerCase() };
  },

  ...(Object.fromEntries(providerFeeds) as ProviderFeeds),
};
