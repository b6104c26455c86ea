import type { Channel } from '../../channels/specs.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Author, PreferenceChange, PreferenceSet } from '../../core/people/preferences.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Link } from '../tokens/links.ts';
import { firstGranted, type Wording } from './words.ts';

/** One request with a good token. */
export interface Visit extends Wording {
  ledger: Ledger;
  catalog: CompiledCatalog;
  link: Link;
  token: string;
  form: URLSearchParams;
}

export function topicLabel({ catalog, wishes }: Visit, name: string): string {
  const topic = catalog.topics.find((one) => one.name === name);
  // A topic may have left the catalog since the mail was sent. Its link still works.
  if (!topic) return name;
  const language = firstGranted(wishes, [...Object.keys(topic.labels), catalog.locale]);
  return topic.labels[language ?? ''] ?? topic.label;
}

export const channelLabel = ({ word }: Visit, channel: Channel): string =>
  word(`channels.${channel}`);

export const readPreferences = ({ ledger, link }: Visit): Promise<PreferenceSet> =>
  ledger.preferences.read({ handles: link.owners });

/**
 * Whether the user has left the address that the link was sent to. Whoever has that mailbox must
 * not be able to subscribe them to anything.
 */
export async function isFromOldAddress({ ledger, link }: Visit): Promise<boolean> {
  const [user, address] = link.owners;
  if (user === undefined || address === undefined) return false;
  return ledger.profiles.hasMovedFrom(user, link.channel, address, link.sentAt);
}

export async function recordChange(
  visit: Visit,
  change: PreferenceChange,
  via: Author['via'],
): Promise<void> {
  const { notificationId, isMarketing, campaignKey, round, owners } = visit.link;
  const mail = { notificationId, isMarketing, campaignKey, round };
  // Mail from before an erasure can still opt out, but must not bring the user's id back.
  const userId = (await isFromBeforeErasure(visit)) ? undefined : visit.link.userId;
  const author = { by: 'user', via, userId, mail };
  await visit.ledger.preferences.change({ handles: owners }, change, author);
}

async function isFromBeforeErasure({ ledger, link }: Visit): Promise<boolean> {
  const [user] = link.owners;
  if (link.userId === undefined || user === undefined) return false;
  const erasedAt = await ledger.erasure.erasedAt(user);
  return erasedAt !== undefined && erasedAt >= link.sentAt;
}
