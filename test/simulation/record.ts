// What a run observed from outside the product. The checker sees this and nothing else.

export type Kind = 'security' | 'transactional' | 'marketing' | 'digest';

/** One mail that a backend asked for. Its key is also the mail's subject. */
export interface Wanted {
  key: string;
  kind: Kind;
  address: string;
  /** Default: a user of its own. */
  user?: string;
}

export interface Submission {
  eventId: string;
  at: number;
  /** Empty for an event that ought to be rejected. */
  wanted: Wanted[];
}

export interface ProviderCall {
  at: number;
  subject: string;
  text: string;
  /** From the attempt's tag. */
  notification?: string;
  to: string;
  configurationSet: string;
  /** Set when SES took the mail, whether or not the caller heard. */
  messageId?: string;
  /** The caller was told, beyond doubt, that SES did not take it. */
  refused: boolean;
  /** The attempt's tag could be found in the table at the moment of the call. */
  inLedger: boolean;
}

/** A call, to any provider, that got a clear answer or was taken. Probes are among them. */
export interface Answer {
  at: number;
  provider: string;
  lane: string;
  /** The attempt's or probe's tag, if the provider took the message. */
  tag?: string;
}

export interface Evidence {
  notification_id: string;
  /** Security mail shows none. */
  dedup_key: string | null;
  user_id: string | null;
  campaign: string | null;
  status: string;
  reason: string | null;
  attempts: unknown[];
  decisions: { at: string; reason: string | null; detail: string | null }[];
}

export interface Observations {
  submissions: Submission[];
  calls: ProviderCall[];
  /** For each message id, the type of each receipt that SES published, and when. */
  receipts: Map<string, { type: string; at: number }[]>;
  answers: Answer[];
  /** When the first receipt with each tag was published. */
  heard: Map<string, number>;
  /** When an operator asked for each address to be suppressed, and when that was acknowledged. */
  suppressions: Map<string, { askedAt: number; doneAt: number }>;
  /** What Postroom put on the bus. */
  outcomes: { type: string; detail: Record<string, unknown> }[];
  /** The sum of the metric behind the alarm for unsent mail. */
  unsentAlarmed: number;
  /** The API's answer for each event, once the run was over. */
  events: Map<string, { status: string; notifications: Evidence[] }>;
  leaks: string[];
  deadLetters: number;
  defects: string[];
}

/** Every address and all template data in a run hold this, so that a leak can be recognised. */
export const PRIVATE = 'hush';

export const PROBE = 'success@simulator.amazonses.com';
