import type { Class, Track } from '../contract/classes.ts';

export interface EmailTemplates {
  subject: string;
  text?: string;
  html?: string;
  layout?: string;
}

/** A catalog entry with every default filled in and every duration in milliseconds. */
export interface Type {
  name: string;
  event: string;
  class: Class;
  topic?: { name: string; subscribedByDefault: boolean };
  dedupKey?: string;
  from: string;
  replyTo?: string;
  retries: number[];
  expiresAfter: number;
  retainFor: number;
  email: EmailTemplates;
  policyVersion: string;
  templateVersion: string;
}

/** The catalog as synth writes it beside a function's bundle. */
export interface CompiledCatalog {
  timeZone: string;
  types: Type[];
}

export const CATALOG_FILE = 'catalog.json';

export const securityEvents = (catalog: CompiledCatalog): string[] => [
  ...new Set(catalog.types.filter((type) => type.class === 'security').map((type) => type.event)),
];

export const trackOf = (catalog: CompiledCatalog, event: string): Track =>
  securityEvents(catalog).includes(event) ? 'security' : 'standard';

/** Why a type may be sent at all, as the evidence states it. */
export function preferenceBasis({ class: klass, topic }: Type): string {
  if (!topic) return `required:${klass}`;
  return `${topic.subscribedByDefault ? 'default_subscribed' : 'default_unsubscribed'}:${topic.name}`;
}
