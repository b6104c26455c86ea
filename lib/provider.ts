import { Token } from 'aws-cdk-lib';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { isCountry } from '../base/phone.ts';
import { CLASSES, type Class } from '../core/notification/classes.ts';

export interface MailerOptions {
  /**
   * The classes whose mail it may carry.
   * @default all
   */
  readonly classes?: Class[];
}

export interface KeyedMailerOptions extends MailerOptions {
  /** Its whole value is the API key. */
  readonly secret: ISecret;
}

type Region = 'us' | 'eu';

/** A way to send. Make one with a method of `Provider`. */
export type Provider = MailerOptions &
  (
    | { readonly kind: 'ses' }
    | {
        readonly kind: 'postmark';
        readonly secret: ISecret;
        readonly streams: { transactional: string; bulk: string };
      }
    | { readonly kind: 'resend'; readonly secret: ISecret }
    | { readonly kind: 'sendgrid'; readonly secret: ISecret; readonly region: Region }
    | {
        readonly kind: 'mailgun';
        readonly secret: ISecret;
        readonly domain: string;
        readonly region: Region;
      }
    | { readonly kind: 'webpush'; readonly secret: ISecret; readonly subject: string }
    | { readonly kind: 'fcm'; readonly secret: ISecret }
    | {
        readonly kind: 'sms';
        readonly originationIdentity: string;
        readonly allowedCountries: string[];
      }
    | { readonly kind: 'solapi'; readonly secret: ISecret; readonly pfId: string }
  );

function demand(holds: unknown, otherwise: string): void {
  if (!holds) throw new Error(otherwise);
}

function checked(provider: Provider): Provider {
  const { kind, classes = CLASSES } = provider;
  demand(
    classes.length > 0 && classes.every((name) => CLASSES.includes(name)),
    `The classes of the provider ${kind} must be some of ${CLASSES.join(', ')}`,
  );
  if (kind !== 'ses' && kind !== 'sms')
    demand(
      provider.secret?.secretArn,
      `The provider ${kind} needs a secret from Secrets Manager, and not the key itself`,
    );
  if ('region' in provider)
    demand(
      ['us', 'eu'].includes(provider.region),
      `The region of the provider ${kind} must be us or eu`,
    );
  return provider;
}

export const Provider = {
  ses: (options: MailerOptions = {}): Provider => checked({ ...options, kind: 'ses' }),

  /** `streams` are the ids of the server's message streams. Marketing and digest mail goes by `bulk`. */
  postmark: (
    options: KeyedMailerOptions & { streams?: { transactional?: string; bulk?: string } },
  ): Provider =>
    checked({
      ...options,
      kind: 'postmark',
      streams: {
        transactional: options.streams?.transactional ?? 'outbound',
        bulk: options.streams?.bulk ?? 'broadcast',
      },
    }),

  resend: (options: KeyedMailerOptions): Provider => checked({ ...options, kind: 'resend' }),

  sendgrid: (options: KeyedMailerOptions & { region?: Region }): Provider =>
    checked({ ...options, kind: 'sendgrid', region: options.region ?? 'us' }),

  mailgun(options: KeyedMailerOptions & { domain: string; region?: Region }): Provider {
    demand(options.domain, 'Provider.mailgun needs the sending domain, such as mg.example.com');
    return checked({ ...options, kind: 'mailgun', region: options.region ?? 'us' });
  },

  /** `secret` holds the VAPID keys as `{ publicKey, privateKey }`. `subject` is how a push service can reach you. */
  webPush({ secret, subject }: { secret: ISecret; subject: string }): Provider {
    demand(
      Token.isUnresolved(subject) || /^(mailto:|https:\/\/)\S+$/.test(subject),
      `Provider.webPush needs a subject that begins with mailto: or https://; got "${subject}"`,
    );
    return checked({ kind: 'webpush', secret, subject });
  },

  /** `secret` holds a Firebase service account's JSON. */
  fcm: ({ secret }: { secret: ISecret }): Provider => checked({ kind: 'fcm', secret }),

  /** AWS End User Messaging. `originationIdentity` is the ARN of a phone number, pool or sender id. */
  sms({
    originationIdentity,
    allowedCountries,
  }: {
    originationIdentity: string;
    allowedCountries: string[];
  }): Provider {
    demand(
      Token.isUnresolved(originationIdentity) ||
        /^arn:[\w-]+:sms-voice:[\w-]+:\d{12}:(phone-number|pool|sender-id)\/[\w/-]+$/.test(
          originationIdentity,
        ),
      `Provider.sms needs the ARN of a phone number, pool or sender id; got "${originationIdentity}"`,
    );
    demand(
      allowedCountries?.length > 0,
      "Provider.sms needs allowedCountries, such as ['US', 'KR']. Fraud would otherwise send to the dearest ones at your cost",
    );
    const countries = allowedCountries.map((code) => code.trim().toUpperCase());
    const stranger = countries.find((code) => !isCountry(code));
    demand(
      stranger === undefined,
      `allowedCountries takes ISO two-letter codes, such as GB; got "${stranger}"`,
    );
    return { kind: 'sms', originationIdentity, allowedCountries: countries };
  },

  /** Kakao AlimTalk. `secret` holds `{ apiKey, apiSecret }`, and `pfId` is your Kakao channel's id at Solapi. */
  solapi({ secret, pfId }: { secret: ISecret; pfId: string }): Provider {
    demand(pfId, 'Provider.solapi needs the pfId of your Kakao channel');
    return checked({ kind: 'solapi', secret, pfId });
  },
};
