export const GATEWAY_ROUTES = ['POST /v1/events', 'POST /v1/feeds/{name}'] as const;

// An HTTP API decodes %2F before it routes, so ids that may hold a slash need a greedy parameter.
export const API_ROUTES = [
  'GET /v1/events/{event_id+}',
  'GET /v1/notifications',
  'GET /v1/notifications/{id}',
  'GET /v1/users/{user_id+}',
  'PATCH /v1/users/{user_id+}',
  'GET /v1/suppressions',
  'GET /v1/suppressions/{address+}',
  'PUT /v1/suppressions/{address+}',
  'DELETE /v1/suppressions/{address+}',
] as const;
