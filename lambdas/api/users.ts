import { together } from '../../base/async.ts';
import { SECOND } from '../../base/time.ts';
import { showItem } from '../../core/api/inbox.ts';
import type { Profile, UserExport } from '../../core/api/replies.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { evidenceOf } from '../../core/notification/evidence.ts';
import { ProfilePatch } from '../../core/people/user.ts';
import { owners } from '../ledger/keys.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';
import { showDevice } from './devices.ts';
import { nextCursor, readPaging } from './paging.ts';
import { withPhoneRead } from './phone.ts';
import { showChoices, showEntry } from './preferences.ts';
import { untilSecondIsOver } from './second.ts';
import { showSuppression } from './suppressions.ts';

const ERASING_FOR = 10 * SECOND;
const HISTORY_EXPORTED = 1000;

export async function getUser(ledger: Ledger, userId: string): Promise<Reply> {
  const profile = await ledger.profiles.get(userId);
  return profile
    ? json(200, { user_id: userId, ...profile } satisfies Profile)
    : notFound('profile');
}

export async function patchUser(
  ledger: Ledger,
  catalog: CompiledCatalog,
  userId: string,
  request: Request,
): Promise<Reply> {
  const body = readBody(ProfilePatch, request);
  const patch = body.problem ? body : withPhoneRead(catalog, body.value);
  if (patch.problem) return refuse(patch.problem);
  const profile = await ledger.profiles.patch(userId, patch.value);
  return json(200, { user_id: userId, ...profile } satisfies Profile);
}

export async function eraseUser(ledger: Ledger, userId: string): Promise<Reply> {
  await untilSecondIsOver(await ledger.erasure.begin(userId, Date.now() + ERASING_FOR));
  return { statusCode: 204 };
}

/** A path such as `org/devices/7` may be a route or a user's id. It is the id if the ledger knows such a user. */
export async function eraseUserOr(
  ledger: Ledger,
  request: Request,
  route: () => Promise<Reply> | Reply,
): Promise<Reply> {
  const path = request.pathParameters?.path ?? '';
  return (await ledger.erasure.knows(path)) ? eraseUser(ledger, path) : route();
}

/** All that the ledger holds about a user. Only the notifications are paged, each page with its own inbox items. */
export async function exportUser(ledger: Ledger, userId: string, request: Request): Promise<Reply> {
  const paging = readPaging(request);
  if (paging.problem) return refuse(paging.problem);
  const owner = owners.user(userId);
  const [profile, preferences, history, listing] = await together([
    ledger.profiles.get(userId),
    ledger.preferences.read({ owner }),
    ledger.preferences.history(owner, { limit: HISTORY_EXPORTED }),
    ledger.search({ userId }, paging.value),
  ]);
  // A security notification's data may be a live link or code, so it is left out, and so is the inbox item that it made.
  const contents = await together(
    listing.items.map(async ({ id, class: klass }) => {
      const { content } = await ledger.notifications.getWithContent(id);
      return content && klass === 'security' ? { user: content.user, data: {} } : content;
    }),
  );
  const inboxed = listing.items
    .filter((one) => one.channel === 'inbox' && one.class !== 'security')
    .map(({ id }) => id);
  const inbox = await ledger.inbox.madeBy(owner, inboxed);
  const addresses = new Set(
    [profile, ...contents.map((content) => content?.user)].flatMap((user) =>
      [user?.email?.toLowerCase() ?? [], user?.phone ?? []].flat(),
    ),
  );
  const suppressions = await together(
    [...addresses].map((address) => ledger.suppressions.get(address)),
  );
  return json(200, {
    user_id: userId,
    profile: profile ?? null,
    preferences: showChoices({
      ...preferences[0],
      choices: preferences.flatMap((row) => row?.choices ?? []).sort((a, b) => a.at - b.at),
    }),
    devices: (await ledger.devices.list(userId)).map(showDevice),
    preference_history: history.items.map(showEntry),
    suppressions: suppressions.flatMap((suppression) => showSuppression(suppression) ?? []),
    notifications: listing.items.map((notification, index) => ({
      ...evidenceOf(notification),
      content: contents[index] ?? null,
    })),
    inbox: inbox.map(showItem),
    next_cursor: nextCursor(listing),
  } satisfies UserExport);
}
