import type { CallResult, Notification } from '../core/notification/model.ts';
import type { Device } from '../core/people/device.ts';
import type { Post } from '../lambdas/runtime/post.ts';
import { ATTEMPT_TAG, DEPLOYMENT_TAG } from './receipt.ts';

export interface Attachment {
  filename: string;
  contentType: string;
  bytes: Buffer;
}

/** One rendered notification. */
export interface Message {
  notification: Notification;
  /** A bare email address, or a phone number in E.164. For other channels, the device's or the user's id. */
  to: string;
  device?: Device;
  /** Then `to` is the provider's sink. */
  isProbe?: boolean;
  /**
   * email: `subject`, `text`, and perhaps `html`. inbox and push: `title`, and perhaps `body` and `url`. sms: `text`.
   * kakao: `templateId`, and `variables.<name>`. webhook: `data.<name>`, or an outcome's whole `json`.
   */
  parts: Record<string, string | undefined>;
  /** For email: mailboxes as a header holds them, in 7 bits. */
  from: string;
  replyTo?: string;
  unsubscribeUrl?: string;
  attachments: Attachment[];
}

/** Goes with the message, under `DEPLOYMENT_TAG` and `ATTEMPT_TAG`, and comes back in its receipts. Each is `[\w-]` only. */
export interface Tags {
  deployment: string;
  /** 49 characters. A call that repeats one under an idempotency key has the same, so this serves as the key. */
  attempt: string;
}

export const namedTags = ({ deployment, attempt }: Tags): Record<string, string> => ({
  [DEPLOYMENT_TAG]: deployment,
  [ATTEMPT_TAG]: attempt,
});

/** Makes one request, and never throws. */
export type Call = (tags: Tags) => Promise<CallResult>;

export interface Provider {
  /**
   * Does all that could throw or take long, so that only the call itself is left for after the claim.
   * If it throws, the provider counts as paused, and the error's name is recorded.
   */
  prepare(outgoing: Message): Promise<Call>;
}

/** What a provider may use. */
export interface Tools {
  post: Post;
  /** The secret's present value, kept for five minutes. */
  secret(id: string): Promise<string>;
}

/** The parts named `<group>.<name>`, by name. */
export const partsIn = (parts: Message['parts'], group: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(parts).flatMap(([part, text = '']) =>
      part.startsWith(`${group}.`) ? [[part.slice(group.length + 1), text]] : [],
    ),
  );
