import type { PORTAL_ROUTES } from '../contract/routes.ts';
import { openLedger } from '../ledger/ledger.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { route } from '../runtime/http.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { serve } from './portal.ts';
import { savePreferences, showPreferences } from './preferences.ts';
import { askToUnsubscribe, unsubscribe } from './unsubscribe.ts';

const needs = { catalog: loadCatalog(), ledger: openLedger(env('TABLE')), secret: new SigningSecret(env('LINKS_SECRET')) };

export const handler = handle(
  route<(typeof PORTAL_ROUTES)[number]>({
    'GET /u/{token}': (request) => serve(needs, request, askToUnsubscribe),
    'POST /u/{token}': (request) => serve(needs, request, unsubscribe),
    'GET /p/{token}': (request) => serve(needs, request, showPreferences),
    'POST /p/{token}': (request) => serve(needs, request, savePreferences),
  }),
);
