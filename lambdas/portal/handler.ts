import { openLedger } from '../ledger/ledger.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import type { ByRoute, Reply, Request } from '../runtime/http.ts';
import { replies } from '../runtime/http.ts';
import { router } from '../runtime/router.ts';
import { SigningSecret } from '../runtime/secret.ts';
import type { UserNeeds } from './bearer.ts';
import { asUser, scopeProblem } from './bearer.ts';
import { preflight, tokenCors } from './cors.ts';
import * as inbox from './inbox.ts';
import type { Page } from './layout.ts';
import { askToLeave, leave } from './leave.ts';
import { serve } from './portal.ts';
import * as screen from './preference-screen.ts';
import { savePreferences, showPreferences } from './preferences.ts';
import { askToUnsubscribe, unsubscribe } from './unsubscribe.ts';
import type { Visit } from './visit.ts';

const needs = {
  catalog: loadCatalog(),
  ledger: openLedger(),
  secret: new SigningSecret(env('LINKS_SECRET')),
};

// These routes are in sent mail, so they can never change.
const PAGES: ByRoute<'link', (visit: Visit) => Promise<Page>> = {
  'GET /u/{token}': askToUnsubscribe,
  'POST /u/{token}': unsubscribe,
  'GET /p/{token}': showPreferences,
  'POST /p/{token}': savePreferences,
  'GET /l/{token}': askToLeave,
  'POST /l/{token}': leave,
};

const answerUser = router<'token', UserNeeds>('token', { ...inbox, ...screen }, scopeProblem);

async function answer(request: Request): Promise<Reply> {
  if (request.routeKey.startsWith('OPTIONS ')) return preflight();
  const page = PAGES[request.routeKey as keyof typeof PAGES];
  if (page) return serve(needs, request, page);
  return asUser(needs, request, answerUser);
}

export const handler = handle(answer).use([tokenCors, replies]);
