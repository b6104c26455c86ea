import { findRoute, routeKeysFor, routesFor } from '../../core/api/routes.ts';

test.each([
  ['GET /v1/users/{path+}', '/v1/users/42', 'getUser', { id: '42' }],
  ['GET /v1/users/{path+}', '/v1/users/org/7', 'getUser', { id: 'org/7' }],
  ['GET /v1/users/{path+}', '/v1/users/org/7/preferences', 'getPreferences', { id: 'org/7' }],
  [
    'GET /v1/users/{path+}',
    '/v1/users/a/export/preferences/history',
    'listPreferenceHistory',
    { id: 'a/export' },
  ],
  [
    'DELETE /v1/users/{path+}',
    '/v1/users/a/b/devices/d1',
    'removeDevice',
    { id: 'a/b', device_id: 'd1' },
  ],
  ['GET /v1/events/{event_id+}', '/v1/events/a/b\nc', 'getEvent', { event_id: 'a/b\nc' }],
  [
    'POST /v1/notifications/{id}/{action}',
    '/v1/notifications/n/retry',
    'retryNotification',
    { id: 'n' },
  ],
  ['POST /v1/notifications/{id}/{action}', '/v1/notifications/n/resend', undefined, {}],
  ['POST /v1/users/{path+}', '/v1/users/42', undefined, {}],
])('%s takes %j to %s', (routeKey, path, id, params) => {
  const route = findRoute(routesFor('iam'), routeKey, path);
  expect([route?.id, { ...route?.pattern.exec(path).groups }]).toEqual([id, params]);
});

test('operations that share a wide route make one route, and any other makes its own', () => {
  expect(routeKeysFor('iam').filter((key) => /notifications|campaigns/.test(key))).toEqual([
    'GET /v1/notifications',
    'GET /v1/notifications/{id}',
    'POST /v1/notifications/{id}/{action}',
    'GET /v1/campaigns',
    'GET /v1/campaigns/{path+}',
    'POST /v1/campaigns/{path+}',
    'GET /v1/notifications/{id}/preview',
  ]);
});
