/** Where a push message or a webhook goes. Each kind is served by the provider of the same name. */
export type Target =
  | { kind: 'webpush'; endpoint: string; keys: { p256dh: string; auth: string } }
  | { kind: 'fcm'; token: string }
  | { kind: 'webhook'; url: string; secret: string };

export type Device = Target & {
  /** The hash of its endpoint, token or URL. */
  id: string;
  /** When it was last registered. */
  at: number;
  /** The provider's word for why nothing more may be sent to it. */
  blocked?: string;
};
