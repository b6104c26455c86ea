export const GATEWAY_ROUTES = ['POST /v1/events', 'POST /v1/feeds/{name}'] as const;

// These are in sent mail, so they can never change.
export const PORTAL_ROUTES = [
  'GET /u/{token}',
  'POST /u/{token}',
  'GET /p/{token}',
  'POST /p/{token}',
] as const;

/** Only in a stack whose catalog uses the inbox. */
export const INBOX_ROUTES = [
  'GET /v1/inbox',
  'GET /v1/inbox/unread',
  'POST /v1/inbox/read',
  'POST /v1/inbox/{id}/read',
  'OPTIONS /v1/inbox',
  'OPTIONS /v1/inbox/{path+}',
] as const;

// An HTTP API decodes %2F before it routes, so ids that may hold a slash need a greedy parameter.
export const API_ROUTES = [
  'GET /v1/events/{event_id+}',
  'GET /v1/notifications',
  'GET /v1/notifications/{id}',
  'POST /v1/notifications/{id}/{action}',
  'POST /v1/cancellations',
  'GET /v1/users/{path+}',
  'POST /v1/users/{path+}',
  'PATCH /v1/users/{path+}',
  'DELETE /v1/users/{path+}',
  'GET /v1/campaigns',
  'GET /v1/campaigns/{path+}',
  'POST /v1/campaigns/{path+}',
  'GET /v1/suppressions',
  'GET /v1/suppressions/{address+}',
  'PUT /v1/suppressions/{address+}',
  'DELETE /v1/suppressions/{address+}',
  'POST /v1/imports',
  'GET /v1/notifications/{id}/preview',
  'GET /v1/dead-letters',
  'GET /v1/dead-letters/{queue}',
  'POST /v1/dead-letters/{queue}/{action}',
  'GET /v1/catalog',
  'GET /v1/health',
  'GET /v1/stats',
] as const;
