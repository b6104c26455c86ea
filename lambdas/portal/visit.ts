import { type CompiledCatalog, inLocale } from '../catalog/compiled.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Author } from '../ledger/preferences.ts';
import type { PreferenceChange, PreferenceSet } from '../policy/preferences.ts';
import type { Link } from '../runtime/links.ts';
import type { Language, Words } from './words.ts';

/** One request with a good token. */
export interface Visit {
  ledger: Ledger;
  catalog: CompiledCatalog;
  link: Link;
  token: string;
  language: Language;
  words: Words;
  form: URLSearchParams;
}

/** A topic may have left the catalog since the mail was sent. Its link still works, under its name. */
export function labelOf({ catalog, language }: Visit, name: string): string {
  const topic = catalog.topics.find((one) => one.name === name);
  return topic ? (inLocale(topic.labels, language)?.[1] ?? topic.label) : name;
}

export async function record({ ledger, link }: Visit, change: PreferenceChange, via: Author['via']): Promise<PreferenceSet> {
  const { owners, userId, sentAt, notificationId, isMarketing, campaignKey, round } = link;
  // Mail from before an erasure can still opt out, but must not bring the user's id back.
  const erased = userId !== undefined && Number(await ledger.erasure.erasedAt(owners[0] ?? '')) >= sentAt;
  return ledger.preferences.change(owners, change, {
    by: 'user',
    via,
    userId: erased ? undefined : userId,
    mail: { notificationId, isMarketing, campaignKey, round },
  });
}
