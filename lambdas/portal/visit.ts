import type { Channel } from '../../channels/specs.ts';
import { channelSpec } from '../../channels/specs.ts';
import { type CompiledCatalog, inLocale } from '../../core/catalog/compiled.ts';
import type { Author, PreferenceChange, PreferenceSet } from '../../core/people/preferences.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Chooser } from '../ledger/preferences.ts';
import type { Link } from '../tokens/links.ts';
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

export const channelLabel = ({ language }: Visit, channel: Channel): string =>
  channelSpec(channel).label[language];

const chooserOf = ({ owners: [owner = '', address] }: Link): Chooser => ({ owner, address });

export const readPreferences = ({ ledger, link }: Visit): Promise<PreferenceSet> =>
  ledger.preferences.read(chooserOf(link));

/** Whoever has the mailbox that a user has left must not be able to subscribe them to anything. */
export async function isOutdated({ ledger, link }: Visit): Promise<boolean> {
  const { owner, address } = chooserOf(link);
  return (
    address !== undefined && ledger.profiles.hasMovedFrom(owner, link.channel, address, link.sentAt)
  );
}

export async function record(
  { ledger, link }: Visit,
  change: PreferenceChange,
  via: Author['via'],
): Promise<void> {
  const { userId, sentAt, notificationId, isMarketing, campaignKey, round } = link;
  const chooser = chooserOf(link);
  // Mail from before an erasure can still opt out, but must not bring the user's id back.
  const erased =
    userId !== undefined && Number(await ledger.erasure.erasedAt(chooser.owner)) >= sentAt;
  const mail = { notificationId, isMarketing, campaignKey, round };
  await ledger.preferences.change(chooser, change, {
    by: 'user',
    via,
    userId: erased ? undefined : userId,
    mail,
  });
}
