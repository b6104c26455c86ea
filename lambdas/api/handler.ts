import type { API_ROUTES } from '../../core/api/routes.ts';
import { usesChannel } from '../../core/catalog/compiled.ts';
import { openLedger } from '../ledger/ledger.ts';
import { deadLetterQueues } from '../queues/dead-letters.ts';
import { loadCatalog } from '../runtime/catalog.ts';
import { env, setting } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { json, notFound, replies, route } from '../runtime/http.ts';
import { metered } from '../runtime/metrics.ts';
import { SigningSecret } from '../runtime/secret.ts';
import { actOnNotification, cancelByKey } from './actions.ts';
import { getCampaign, listCampaigns, moveCampaign } from './campaigns.ts';
import { listDeadLetterQueues, listDeadLetters, moveDeadLetters } from './dead-letters.ts';
import { addDevice, listDevices, removeDevice } from './devices.ts';
import { getHealth } from './health.ts';
import { importBatch } from './imports.ts';
import { getEvent, getNotification, listNotifications } from './notifications.ts';
import { getHistory, getPreferences, patchPreferences } from './preferences.ts';
import { previewNotification } from './preview.ts';
import { getStats } from './stats.ts';
import { subroutes } from './subroutes.ts';
import {
  deleteSuppression,
  getSuppression,
  listSuppressions,
  putSuppression,
} from './suppressions.ts';
import { createToken } from './tokens.ts';
import { eraseUser, eraseUserOr, exportUser, getUser, patchUser } from './users.ts';

const ledger = openLedger();
const catalog = loadCatalog();
const deadLetters = { catalog, queues: deadLetterQueues() };
const feeds = setting<string[]>('FEED_KINDS');
const linksSecret = usesChannel(catalog, 'inbox')
  ? new SigningSecret(env('LINKS_SECRET'))
  : undefined;

export const handler = handle(
  metered(
    route<(typeof API_ROUTES)[number]>({
      'GET /v1/events/{event_id+}': (request) => getEvent(ledger, request),
      'GET /v1/notifications': (request) => listNotifications(ledger, request),
      'GET /v1/notifications/{id}': (request) => getNotification(ledger, request),
      'POST /v1/notifications/{id}/{action}': (request) => actOnNotification(ledger, request),
      'POST /v1/cancellations': (request) => cancelByKey(ledger, request),
      'GET /v1/users/{path+}': subroutes('user_id', {
        '/preferences/history': (id, request) => getHistory(ledger, id, request),
        '/preferences': (id) => getPreferences(ledger, catalog, id),
        '/devices': (id) => listDevices(ledger, id),
        '/export': (id, request) => exportUser(ledger, id, request),
        '': (id) => getUser(ledger, id),
      }),
      'POST /v1/users/{path+}': subroutes('user_id', {
        '/devices': (id, request) => addDevice(ledger, catalog, id, request),
        '/tokens': (id, request) => createToken(linksSecret, id, request),
      }),
      'PATCH /v1/users/{path+}': subroutes('user_id', {
        '/preferences': (id, request) => patchPreferences(ledger, catalog, id, request),
        '': (id, request) => patchUser(ledger, catalog, id, request),
      }),
      'DELETE /v1/users/{path+}': subroutes('user_id', {
        // Otherwise this would answer 204 for a user named "42/preferences", and the caller would think it done.
        '/preferences': (_, request) => eraseUserOr(ledger, request, () => notFound('route')),
        '/devices': (_, request) => eraseUserOr(ledger, request, () => notFound('route')),
        '/devices/*': (id, request, deviceId) =>
          eraseUserOr(ledger, request, () => removeDevice(ledger, id, deviceId)),
        '': (id) => eraseUser(ledger, id),
      }),
      'GET /v1/campaigns': (request) => listCampaigns(ledger, request),
      'GET /v1/campaigns/{path+}': subroutes('campaign', { '': (id) => getCampaign(ledger, id) }),
      'POST /v1/campaigns/{path+}': subroutes('campaign', {
        '/pause': (id) => moveCampaign(ledger, id, 'paused'),
        '/resume': (id) => moveCampaign(ledger, id, 'running'),
        '/cancel': (id) => moveCampaign(ledger, id, 'cancelled'),
      }),
      'GET /v1/suppressions': (request) => listSuppressions(ledger, request),
      'GET /v1/suppressions/{address+}': (request) => getSuppression(ledger, request),
      'PUT /v1/suppressions/{address+}': (request) => putSuppression(ledger, request),
      'DELETE /v1/suppressions/{address+}': (request) => deleteSuppression(ledger, request),
      'GET /v1/notifications/{id}/preview': (request) =>
        previewNotification(ledger, catalog, request),
      'GET /v1/dead-letters': () => listDeadLetterQueues(deadLetters),
      'GET /v1/dead-letters/{queue}': (request) => listDeadLetters(deadLetters, request),
      'POST /v1/dead-letters/{queue}/{action}': (request) => moveDeadLetters(deadLetters, request),
      'GET /v1/catalog': async () => json(200, catalog),
      'GET /v1/health': () => getHealth(ledger, catalog, feeds),
      'GET /v1/stats': (request) => getStats(env('TABLE'), request),
      'POST /v1/imports': (request) => importBatch(ledger, catalog, request),
    }),
  ),
).use(replies);
