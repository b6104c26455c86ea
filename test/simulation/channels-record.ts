// What a run on every channel asked for and observed. Its checker sees this and record.ts.
import type { Kind } from './record.ts';

export interface Person {
  id: string;
  email: string;
  phone: string;
  /** FCM tokens and Web Push endpoints. */
  devices: string[];
  /** The secret of each webhook, by its URL. */
  hooks: Map<string, string>;
  /** When each was acknowledged. The opt-out is from the topic's email and push. */
  optedOutAt?: number;
  erasedAt?: number;
  askedToStopAt?: number;
}

export interface Request {
  key: string;
  kind: Kind;
  person: Person;
  at: number;
  channels: string[];
  /** Its SMS stands by for its email. */
  hasFallback?: boolean;
  /** When the API showed that its email had been delivered. */
  arrivedBy?: number;
}

/** A call to a provider, or an item in an inbox. */
export interface Send {
  at: number;
  provider: string;
  /**
   * A call to the webhook for outcomes has the channel `outcome`, and its body's `event_id` as its
   * key.
   */
  channel: string;
  key: string;
  to: string;
  notification?: string;
  /** The idempotency key, collapse key or webhook id. */
  repeatKey?: string;
  accepted: boolean;
  /** The caller was told, beyond doubt, that it was not taken. */
  refused: boolean;
  /** The ledger held a claim that no earlier call had used. */
  inLedger: boolean;
  /** For a webhook: what it was sent, and whether the Standard Webhooks library verified it. */
  body?: string;
  verified?: boolean;
}

/** A notification as the ledger held it at the end. */
export interface Ending {
  id: string;
  key?: string;
  channel: string;
  status: string;
  capped: boolean;
  closedAt: number;
}

export interface ChannelObservations {
  people: Person[];
  requests: Request[];
  sends: Send[];
  /** When the ledger was seen to hold a push service's word that a device is dead. */
  knownDead: Map<string, number>;
  endings: Ending[];
  /** Erased users whose id, address or token is still in the table. */
  remembered: string[];
}

export const CAP = 2;
export const FALLBACK_AFTER = 120_000;
/** The statuses that the webhook for outcomes is told of. */
export const TOLD = ['delivered', 'bounced', 'failed', 'unconfirmed'] as const;
export const OUTCOMES_URL = 'https://hooks.example.com/outcomes';
