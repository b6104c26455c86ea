// An adapter makes the calls to one provider. Each provider's `send.ts` exports an `open`.

import { SECOND } from '../base/time.ts';
import type { Post } from './http.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG } from './receipt.ts';
import type { Parts } from './templates.ts';

export type OpenAdapter<Settings = object, Device = object> = (
  settings: Settings,
  tools: Tools,
) => Adapter<Device>;

export interface Adapter<Device = object> {
  /**
   * Does all that could throw or take long, so that only the call itself is left for after the
   * claim. If it throws, the provider counts as paused, and the error's name is recorded.
   */
  prepare(message: Message<Device>): Promise<Call>;
}

export const CALL_DEADLINE = 8 * SECOND;

/** Makes one request, within the deadline, and never throws. */
export type Call = (tags: Tags) => Promise<CallResult>;

export type CallResult =
  | { kind: 'accepted'; providerMessageId: string }
  /** It was surely not taken. `after` is the least wait that the provider asked for. */
  | { kind: 'retry'; code: string; obstacle?: Obstacle; after?: number }
  /** It will never be taken. `blocks` says that nothing more may go to this device or address. */
  | { kind: 'rejected'; code: string; blocks?: 'hard_bounce' | 'opted_out' }
  /** It may have been taken. */
  | { kind: 'unknown'; code: string };

/** The provider's own trouble. It delays a notification, and spends none of its attempts. */
export type Obstacle = 'throttled' | 'provider_paused';

/** The account or its set-up is at fault, and not the message. */
export const paused = (code: string): CallResult => ({
  kind: 'retry',
  code,
  obstacle: 'provider_paused',
});

/** For a reply that says the message was taken. With no id, it may have been cut off. */
export function acceptedAs(id: unknown): CallResult {
  if (typeof id === 'string' && id !== '') return { kind: 'accepted', providerMessageId: id };
  return { kind: 'unknown', code: 'NoMessageId' };
}

/** One rendered notification. */
export interface Message<Device = object> extends MailEnvelope {
  notification: NotificationSummary;
  /** Its class is marketing or digest. */
  isBulk: boolean;
  /** A bare email address, a phone number in E.164, or else the device's or the user's id. */
  to: string;
  /** As it was registered. It is an empty object on a channel that has no devices. */
  device: Device;
  /** A probe's `to` is the provider's sink. */
  isProbe?: boolean;
  /** By the keys of the channel's `templates`. */
  parts: Parts;

  // These, and the envelope, are for email.
  unsubscribeUrl?: string;
  attachments: Attachment[];
}

/** Each is ready for a header, in 7-bit ASCII. */
export interface MailEnvelope {
  from: string;
  replyTo?: string;
  /** A message id that every mail of one thread refers to. No mail has it as its own. */
  threadId?: string;
}

/** As much of a notification as an adapter may need. Times are in epoch milliseconds. */
export interface NotificationSummary {
  id: string;
  type: string;
  userId?: string;
  tenant?: string;
  eventId?: string;
  happenedAt: number;
  expiresAt: number;
  retainUntil: number;
}

export interface Attachment {
  filename: string;
  contentType: string;
  bytes: Buffer;
}

/** These go with the message, and come back in its receipts. Each holds only `[\w-]`. */
export interface Tags {
  deployment: string;
  /** 49 characters. A repeat at an idempotent provider has the same, so it serves as the key. */
  attempt: string;
}

export const namedTags = ({ deployment, attempt }: Tags): Record<string, string> => ({
  [DEPLOYMENT_TAG]: deployment,
  [ATTEMPT_TAG]: attempt,
});

/** What `deliver` lends to an adapter. */
export interface Tools {
  post: Post;
  /** The present value of the provider's secret. */
  secret(): Promise<string>;
  addToInbox(userId: string, notification: NotificationSummary, text: InboxText): Promise<void>;
}

export interface InboxText {
  title: string;
  body?: string;
  url?: string;
}
