import type { API_ROUTES } from '../contract/routes.ts';
import { openLedger } from '../ledger/ledger.ts';
import { env } from '../runtime/environment.ts';
import { handle } from '../runtime/handle.ts';
import { replies, route } from '../runtime/http.ts';
import { getEvent, getNotification, listNotifications } from './notifications.ts';
import { deleteSuppression, getSuppression, listSuppressions, putSuppression } from './suppressions.ts';
import { getUser, patchUser } from './users.ts';

const ledger = openLedger(env('TABLE'));

export const handler = handle(
  route<(typeof API_ROUTES)[number]>({
    'GET /v1/events/{event_id+}': (request) => getEvent(ledger, request),
    'GET /v1/notifications': (request) => listNotifications(ledger, request),
    'GET /v1/notifications/{id}': (request) => getNotification(ledger, request),
    'GET /v1/users/{user_id+}': (request) => getUser(ledger, request),
    'PATCH /v1/users/{user_id+}': (request) => patchUser(ledger, request),
    'GET /v1/suppressions': (request) => listSuppressions(ledger, request),
    'GET /v1/suppressions/{address+}': (request) => getSuppression(ledger, request),
    'PUT /v1/suppressions/{address+}': (request) => putSuppression(ledger, request),
    'DELETE /v1/suppressions/{address+}': (request) => deleteSuppression(ledger, request),
  }),
).use(replies);
