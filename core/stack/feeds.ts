export const SIGNED_FEEDS = [
  'sendhq',
  'postmark',
  'resend',
  'sendgrid',
  'mailgun',
  'solapi',
] as const;
export type SignedFeedKind = (typeof SIGNED_FEEDS)[number];

/** What the gateway knows of each feed, by name. Only `sendhq` has a `header`. */
export type FeedSettings = Record<
  string,
  { kind: 'ses'; topicArns: string[] } | { kind: SignedFeedKind; secret: string; header?: string }
>;
