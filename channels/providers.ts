import { HOUR } from '../base/time.ts';
import type { Class, Track } from '../core/notification/classes.ts';
import type { Channel } from '../core/notification/model.ts';

interface Traits {
  channel: Channel;
  /** Whether it can report later what became of a message. */
  receipts: boolean;
  /** For how long a repeat of a call has no further effect. */
  idempotentFor?: number;
  /** Where a probe goes. Nothing that is sent there reaches anybody. */
  sink?: string;
}

const ALWAYS = Number.POSITIVE_INFINITY;

export const PROVIDERS = {
  ses: { channel: 'email', receipts: true, sink: 'success@simulator.amazonses.com' },
  postmark: { channel: 'email', receipts: true, sink: 'test@blackhole.postmarkapp.com' },
  // Resend keeps a key for 24 hours.
  resend: {
    channel: 'email',
    receipts: true,
    sink: 'delivered@resend.dev',
    idempotentFor: 23 * HOUR,
  },
  sendgrid: { channel: 'email', receipts: true, sink: 'probe@sink.sendgrid.net' },
  // Mailgun has no such address. A probe goes in test mode, in which it takes a mail and does not send it.
  mailgun: { channel: 'email', receipts: true, sink: 'probe@example.com' },
  inbox: { channel: 'inbox', receipts: false, idempotentFor: ALWAYS },
  // A push that is repeated under its collapse key replaces the first.
  webpush: { channel: 'push', receipts: false, idempotentFor: ALWAYS },
  fcm: { channel: 'push', receipts: false, idempotentFor: ALWAYS },
  // A probe is a dry run, to a number that is kept for fiction.
  sms: { channel: 'sms', receipts: true, sink: '+12025550100' },
  solapi: { channel: 'kakao', receipts: true },
  webhook: { channel: 'webhook', receipts: false, idempotentFor: ALWAYS },
} as const satisfies Record<string, Traits>;

export type ProviderName = keyof typeof PROVIDERS;

export const MAILERS = ['ses', 'postmark', 'resend', 'sendgrid', 'mailgun'] as const;
export type MailerName = (typeof MAILERS)[number];

export const traitsOf = (provider: string): Traits => PROVIDERS[provider as ProviderName];

/** AWS reports to each track's own topic. Every other provider posts to a feed, and feeds share the standard queue. */
export const receiptTrackOf = (provider: string, klass: Class): Track =>
  klass === 'security' && (provider === 'ses' || provider === 'sms') ? 'security' : 'standard';

/** What `deliver` is told of each provider. A `secret` is the id of one in Secrets Manager. */
export type ProviderSettings =
  | { kind: 'ses'; configurationSet: string }
  | { kind: 'inbox' }
  | { kind: 'webhook' }
  | { kind: 'postmark'; secret: string; streams: { transactional: string; bulk: string } }
  | { kind: 'resend'; secret: string }
  | { kind: 'sendgrid'; secret: string; region: 'us' | 'eu' }
  | { kind: 'mailgun'; secret: string; domain: string; region: 'us' | 'eu' }
  | { kind: 'webpush'; secret: string; subject: string }
  | { kind: 'fcm'; secret: string }
  | { kind: 'sms'; originationIdentity: string; configurationSet: string }
  | { kind: 'solapi'; secret: string; pfId: string };

export type SettingsOf<Kind extends ProviderName> = ProviderSettings & { kind: Kind };
