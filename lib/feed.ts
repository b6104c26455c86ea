import { Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { SignedFeedKind } from '../core/stack/feeds.ts';

/** A source of receipts from outside the stack. Postroom's own SES events need none. */
export type Feed =
  | { readonly kind: 'ses'; readonly topicArns: string[] }
  | { readonly kind: SignedFeedKind; readonly secret?: ISecret; readonly header?: string };

function withTheirSecret(kind: SignedFeedKind, secret: ISecret): Feed {
  if (!secret?.secretArn)
    throw new Error(`Feed.${kind} needs the secret in which you keep what the provider gave you`);
  return { kind, secret };
}

export const Feed = {
  /** SES events that SNS posts over HTTPS. Only the topics listed are heard, or have their subscription confirmed. */
  ses({ topicArns }: { topicArns: string[] }): Feed {
    const wrong = topicArns.find(
      (arn) => !Token.isUnresolved(arn) && !/^arn:[\w-]+:sns:[a-z0-9-]+:\d{12}:[\w-]+$/.test(arn),
    );
    if (topicArns.length === 0 || wrong !== undefined) {
      throw new Error(
        `Feed.ses needs the full ARN of each standard SNS topic, with no wildcard${wrong === undefined ? '' : `; got "${wrong}"`}`,
      );
    }
    return { kind: 'ses', topicArns };
  },

  /** Receipts signed with a hex HMAC-SHA256 of the body. With no `secret`, one is generated. */
  sendhq({
    secret,
    header = 'X-SendHQ-Signature',
  }: {
    secret?: ISecret;
    header?: string;
  } = {}): Feed {
    if (!/^[\w-]+$/.test(header))
      throw new Error(
        `Feed.sendhq needs a header name of letters, digits and hyphens; got "${header}"`,
      );
    return { kind: 'sendhq', secret, header: header.toLowerCase() };
  },

  /** `secret` is the password in the webhook's address. With none, one is generated. */
  postmark: ({ secret }: { secret?: ISecret } = {}): Feed => ({ kind: 'postmark', secret }),

  /** `secret` is the one that you give the webhook. With none, one is generated. */
  solapi: ({ secret }: { secret?: ISecret } = {}): Feed => ({ kind: 'solapi', secret }),

  /** `secret` holds the webhook's `whsec_…`. */
  resend: ({ secret }: { secret: ISecret }): Feed => withTheirSecret('resend', secret),

  /** `secret` holds the Event Webhook's verification key. */
  sendgrid: ({ secret }: { secret: ISecret }): Feed => withTheirSecret('sendgrid', secret),

  /** `secret` holds the HTTP webhook signing key. */
  mailgun: ({ secret }: { secret: ISecret }): Feed => withTheirSecret('mailgun', secret),
};
