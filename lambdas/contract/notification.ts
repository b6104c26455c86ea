import type { Class } from './classes.ts';
import type { Data } from './event.ts';
import type { ReceiptKind } from './receipt.ts';
import type { User } from './user.ts';

export const OPEN_STATUSES = ['ready', 'deferred', 'held', 'sending', 'unknown'] as const;
export const STATUSES = [
  ...OPEN_STATUSES,
  'sent',
  'delivered',
  'bounced',
  'complained',
  'failed',
  'skipped',
  'unconfirmed',
] as const;
export type Status = (typeof STATUSES)[number];

export type Channel = 'email';

/** The provider's own trouble. It delays a notification and spends none of its attempts. */
export type Obstacle = 'throttled' | 'provider_paused';

export type SendOutcome =
  | { kind: 'accepted'; providerMessageId: string }
  | { kind: 'retry'; code: string; obstacle?: Obstacle }
  | { kind: 'rejected' | 'unknown'; code: string };

export interface Attempt {
  id: string;
  at: number;
  provider: string;
  /** The hash of the address written to. A profile's address may change between attempts. */
  to: string;
  /** Absent while the call is under way. */
  outcome?: SendOutcome['kind'];
  code?: string;
  messageId?: string;
}

export type Ruling =
  | { verdict: 'deferred'; reason: 'backoff' | Obstacle; until: number; detail?: string }
  | { verdict: 'skipped'; reason: 'suppressed' | 'unsubscribed' | 'no_address'; detail?: string }
  | { verdict: 'failed'; reason: 'render_error' | 'retries_exhausted' | 'expired' | 'type_removed'; detail?: string }
  | { verdict: 'unconfirmed' | 'send_again'; reason?: undefined; detail: string };

/** A ruling, with when it was made and how many attempts came before it. */
export type Decision = Ruling & { at: number; after: number };

export interface Notification {
  id: string;
  type: string;
  class: Class;
  channel: Channel;
  event: string;
  eventId: string;
  dedupKey: string;
  userId?: string;
  campaign?: string;
  /** Masked. Known from intake if the event names it, else from the first look at the profile. */
  address?: string;
  addressHash?: string;
  policyVersion: string;
  templateVersion: string;
  basis: string;
  createdAt: number;
  /** Nothing is decided before this: the end of a wait, or of the lease of a call under way. */
  dueAt: number;
  expiresAt: number;
  retainUntil: number;
  /** True when no lane message waits for `dueAt`, so that sweep must wake it. */
  parked?: boolean;
  attempts: Attempt[];
  receipts: { attempt: string; kind: ReceiptKind; at: number }[];
  decisions: Decision[];
}

/** What templates need. It is stored apart from the evidence, and only until the notification expires. */
export interface Content {
  user: User;
  data: Data;
}

/** What a lane's queue holds: a hint to look at one notification. */
export interface LaneMessage {
  v: 1;
  id: string;
}

/** How long a `deliver` invocation can live, and so how long a claimed attempt belongs to its worker. */
export const LEASE_SECONDS = 30;
