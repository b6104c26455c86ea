import type { Channel } from '../../channels/specs.ts';

/** What a provider accepted, as `GET /_sandbox/sent` shows it. */
export interface Sent {
  channel: Exclude<Channel, 'inbox'>;
  provider: string;
  /** The bare address, phone number, token, endpoint or URL. */
  to: string;
  from?: string;
  reply_to?: string;
  /** A push message's title. */
  subject?: string;
  text?: string;
  html?: string;
  headers: Record<string, string>;
  tags: Record<string, string>;
  attachments?: { filename: string; content_type: string; base64: string }[];
  /**
   * What else the provider was given: a push message's link and collapse key, or a Kakao template
   * and its variables.
   */
  data?: Record<string, unknown>;
  /** The JSON that was posted, where the message is nothing else. */
  body?: Record<string, unknown>;
  configuration_set?: string;
  message_id: string;
  at: string;
}
