// What a run with tenants and lists asked for, and saw. The checker sees this and nothing else.

import type { Evidence } from './record.ts';

/** The tenants share their users, event ids, list names and cancel keys. '' is no tenant. */
export const TENANTS = ['red', 'blue', ''];

/** As the mail's first line has it. */
export const nameOf = (tenant: string): string => (tenant ? `Tenant-${tenant}` : 'Nobody');

/** One event's mail to one user. */
export interface Mail {
  tenant: string;
  eventId: string;
  user: string;
  /** When its event was emitted. */
  at: number;
  /** It is of the type that can be read first, or go into a digest. */
  isComment: boolean;
}

/** Stands in the event's data, and so in every mail and inbox item that is made of it. */
export const keyOf = ({ tenant, eventId }: Pick<Mail, 'tenant' | 'eventId'>): string =>
  `${tenant}/${eventId}`;

export const idOf = (mail: Pick<Mail, 'tenant' | 'eventId' | 'user'>): string =>
  `${keyOf(mail)} to ${mail.user}`;

/** Something that must stop mail. It is named by the reason that the evidence should then give. */
export interface Stop {
  reason: 'left_list' | 'already_read' | 'cancelled' | 'unsubscribed';
  covers(mail: Mail): boolean;
  /** Infinity until it has been acknowledged. */
  from: number;
}

export interface FrequencyChange {
  tenant: string;
  user: string;
  frequency: string;
  askedAt: number;
  from: number;
}

export interface AudienceRecord {
  wanted: Mail[];
  stops: Stop[];
  frequencies: FrequencyChange[];
  /** The keys that each read of an inbox showed, and the tenant of its token. */
  inboxes: { tenant: string; keys: string[] }[];
  /** By `idOf`. */
  evidence: Map<string, Evidence>;
  /** By the key of their event: the lists that the API does not call done. */
  unfinished: string[];
}
