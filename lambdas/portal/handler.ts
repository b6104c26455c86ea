import type { INBOX_ROUTES, PORTAL_ROUTES } from '../../core/api/routes.ts';
import { openLedger } from '../ledger/ledger.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { replies, route } from '../runtime/http.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { asUser } from './bearer.ts';
import { inboxCors, preflight } from './cors.ts';
import { countUnread, listInbox, markAllRead, markRead } from './inbox.ts';
import { serve } from './portal.ts';
import { savePreferences, showPreferences } from './preferences.ts';
import { askToUnsubscribe, unsubscribe } from './unsubscribe.ts';

const needs = {
  catalog: loadCatalog(),
  ledger: openLedger(),
  secret: new SigningSecret(env('LINKS_SECRET')),
};

export const handler = handle(
  route<(typeof PORTAL_ROUTES | typeof INBOX_ROUTES)[number]>({
    'GET /u/{token}': (request) => serve(needs, request, askToUnsubscribe),
    'POST /u/{token}': (request) => serve(needs, request, unsubscribe),
    'GET /p/{token}': (request) => serve(needs, request, showPreferences),
    'POST /p/{token}': (request) => serve(needs, request, savePreferences),
    'GET /v1/inbox': (request) => asUser(needs, request, listInbox),
    'GET /v1/inbox/unread': (request) => asUser(needs, request, countUnread),
    'POST /v1/inbox/read': (request) => asUser(needs, request, markAllRead),
    'POST /v1/inbox/{id}/read': (request) => asUser(needs, request, markRead),
    'OPTIONS /v1/inbox': preflight,
    'OPTIONS /v1/inbox/{path+}': preflight,
  }),
).use([inboxCors, replies]);
