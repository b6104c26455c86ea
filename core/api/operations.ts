// Every operation of the HTTP API.

import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import { Detail, MAX_RECIPIENTS, Recipient } from '../events/event.ts';
import { ProfilePatch } from '../people/user.ts';
import { IMPORT_KINDS, IMPORT_RECORDS, ImportBatch, MAX_IMPORT_RECORDS } from './imports.ts';
import { InboxQuery, ReadAllBody, TokenBody } from './inbox.ts';
import * as replies from './replies.ts';
import {
  CancellationBody,
  DeviceBody,
  MoveBody,
  PagingQuery,
  PreferencePatch,
  SearchQuery,
  StatsQuery,
  SuppressionBody,
} from './requests.ts';

export interface Operation {
  route: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
  /** `feed` is the provider's own signature, `link` is the token in the path, and `token` is a user's. */
  auth: 'iam' | 'webhook' | 'feed' | 'link' | 'token';
  summary: string;
  query?: { entries: v.ObjectEntries } & v.GenericSchema;
  body?: v.GenericSchema;
  /** With none, the answer is 204. */
  reply?: v.GenericSchema | 'page';
  /** @default 200 */
  status?: number;
  /** Besides those that follow from its `auth`, `query` and `body`. */
  errors?: number[];
}

// Recipients are validated one at a time, so that a bad one does not stop the others. This puts the two schemas together.
const Reachable = v.pipe(
  Recipient,
  v.metadata({
    anyOf: [
      { required: ['user_id'] },
      ...['email', 'phone'].map((key) => ({
        required: [key],
        properties: { [key]: { type: 'string', pattern: '\\S' } },
      })),
    ],
  }),
);

const Event = v.strictObject({
  ...Detail.entries,
  event_type: Detail.entries.event_type.wrapped,
  to: described(
    'Required, unless the event only cancels',
    v.nullish(
      v.union([Reachable, v.pipe(v.array(Reachable), v.nonEmpty(), v.maxLength(MAX_RECIPIENTS))]),
    ),
  ),
});

// So are the records of an import.
const Import = v.union(
  IMPORT_KINDS.map((kind) =>
    v.strictObject({
      ...ImportBatch.entries,
      kind: v.literal(kind),
      records: v.pipe(v.array(IMPORT_RECORDS[kind]), v.maxLength(MAX_IMPORT_RECORDS)),
    }),
  ),
);

const { pageOf, ProblemReply: Problem, ...REPLIES } = replies;
const { Campaign, Cancellation, EventQueued, EventReport, Evidence, HistoryEntry, Preferences } =
  REPLIES;
const { Profile, ReceiptTaken, Suppression, UserExport } = REPLIES;

/** The schemas that have a name in the document. */
export const COMPONENTS: Record<string, v.GenericSchema> = {
  Event,
  Recipient,
  ProfilePatch,
  PreferencePatch,
  Problem,
  ...REPLIES,
};

/** By `operationId`. For an IAM route, that is the name of its method in client/api.ts. */
export const OPERATIONS: Record<string, Operation> = {
  emit: {
    route: 'POST /v1/events',
    auth: 'webhook',
    summary: 'Queue an event',
    body: Event,
    reply: EventQueued,
    status: 202,
  },
  takeReceipt: {
    route: 'POST /v1/feeds/{name}',
    auth: 'feed',
    summary: "Take a provider's receipt, in its own format and under its own signature",
    body: v.looseObject({}),
    reply: ReceiptTaken,
    errors: [404],
  },

  getEvent: {
    route: 'GET /v1/events/{event_id}',
    auth: 'iam',
    summary: 'What came of an event',
    reply: EventReport,
    errors: [404],
  },
  listNotifications: {
    route: 'GET /v1/notifications',
    auth: 'iam',
    summary: 'Find notifications',
    query: SearchQuery,
    reply: pageOf(Evidence),
  },
  getNotification: {
    route: 'GET /v1/notifications/{id}',
    auth: 'iam',
    summary: "A notification's evidence",
    reply: Evidence,
    errors: [404],
  },
  approveNotification: {
    route: 'POST /v1/notifications/{id}/approve',
    auth: 'iam',
    summary: 'Release a held notification',
    reply: Evidence,
    errors: [404, 409],
  },
  cancelNotification: {
    route: 'POST /v1/notifications/{id}/cancel',
    auth: 'iam',
    summary: 'Cancel an open notification',
    reply: Evidence,
    errors: [404, 409],
  },
  retryNotification: {
    route: 'POST /v1/notifications/{id}/retry',
    auth: 'iam',
    summary: 'Start an undelivered notification afresh',
    reply: Evidence,
    errors: [404, 409],
  },
  cancelByKey: {
    route: 'POST /v1/cancellations',
    auth: 'iam',
    summary: 'Cancel what waits with a cancelKey',
    body: CancellationBody,
    reply: Cancellation,
  },

  getUser: {
    route: 'GET /v1/users/{id}',
    auth: 'iam',
    summary: "A user's profile",
    reply: Profile,
    errors: [404, 422],
  },
  patchUser: {
    route: 'PATCH /v1/users/{id}',
    auth: 'iam',
    summary: 'Change the fields named. Null clears one',
    body: ProfilePatch,
    reply: Profile,
  },
  eraseUser: {
    route: 'DELETE /v1/users/{id}',
    auth: 'iam',
    summary: 'Erase a user',
    errors: [404, 422],
  },
  exportUser: {
    route: 'GET /v1/users/{id}/export',
    auth: 'iam',
    summary: 'All that is held about a user. Only the notifications are paged',
    query: PagingQuery,
    reply: UserExport,
  },
  getPreferences: {
    route: 'GET /v1/users/{id}/preferences',
    auth: 'iam',
    summary: "A user's choices, laid over the catalog's defaults",
    reply: Preferences,
    errors: [422],
  },
  patchPreferences: {
    route: 'PATCH /v1/users/{id}/preferences',
    auth: 'iam',
    summary: 'Change the preferences named',
    body: PreferencePatch,
    reply: Preferences,
  },
  listPreferenceHistory: {
    route: 'GET /v1/users/{id}/preferences/history',
    auth: 'iam',
    summary: "Changes to a user's preferences",
    query: PagingQuery,
    reply: pageOf(HistoryEntry),
  },

  listDevices: {
    route: 'GET /v1/users/{id}/devices',
    auth: 'iam',
    summary: "A user's push devices and webhooks",
    reply: pageOf(REPLIES.Device),
    errors: [422],
  },
  addDevice: {
    route: 'POST /v1/users/{id}/devices',
    auth: 'iam',
    summary: 'Register a push device or a webhook',
    body: DeviceBody,
    reply: REPLIES.Device,
    errors: [409],
  },
  removeDevice: {
    route: 'DELETE /v1/users/{id}/devices/{device_id}',
    auth: 'iam',
    summary: 'Forget a device',
    errors: [404, 422],
  },

  listCampaigns: {
    route: 'GET /v1/campaigns',
    auth: 'iam',
    summary: 'List campaigns',
    query: PagingQuery,
    reply: pageOf(Campaign),
  },
  getCampaign: {
    route: 'GET /v1/campaigns/{id}',
    auth: 'iam',
    summary: 'A campaign and its counts',
    reply: Campaign,
    errors: [404, 422],
  },
  pauseCampaign: {
    route: 'POST /v1/campaigns/{id}/pause',
    auth: 'iam',
    summary: 'Pause a campaign, even before its first event',
    reply: Campaign,
    errors: [409, 422],
  },
  resumeCampaign: {
    route: 'POST /v1/campaigns/{id}/resume',
    auth: 'iam',
    summary: 'Resume a campaign',
    reply: Campaign,
    errors: [404, 409, 422],
  },
  cancelCampaign: {
    route: 'POST /v1/campaigns/{id}/cancel',
    auth: 'iam',
    summary: 'Cancel a campaign for good',
    reply: Campaign,
    errors: [422],
  },

  listSuppressions: {
    route: 'GET /v1/suppressions',
    auth: 'iam',
    summary: 'List suppressed addresses',
    query: PagingQuery,
    reply: pageOf(Suppression),
  },
  getSuppression: {
    route: 'GET /v1/suppressions/{address}',
    auth: 'iam',
    summary: 'Why an address is suppressed',
    reply: Suppression,
    errors: [404, 422],
  },
  putSuppression: {
    route: 'PUT /v1/suppressions/{address}',
    auth: 'iam',
    summary: 'Suppress an address',
    body: SuppressionBody,
    reply: Suppression,
  },
  deleteSuppression: {
    route: 'DELETE /v1/suppressions/{address}',
    auth: 'iam',
    summary: "Lift a suppression, and clear SES's own list",
    errors: [422],
  },

  previewNotification: {
    route: 'GET /v1/notifications/{id}/preview',
    auth: 'iam',
    summary: 'The message as it would go now',
    reply: REPLIES.Preview,
    errors: [404, 409],
  },
  listDeadLetterQueues: {
    route: 'GET /v1/dead-letters',
    auth: 'iam',
    summary: 'Each dead-letter queue, and its size',
    reply: pageOf(REPLIES.DeadLetterQueue),
  },
  listDeadLetters: {
    route: 'GET /v1/dead-letters/{queue}',
    auth: 'iam',
    summary: 'About 50 of its messages',
    reply: pageOf(REPLIES.DeadLetter),
    errors: [404],
  },
  redriveDeadLetters: {
    route: 'POST /v1/dead-letters/{queue}/redrive',
    auth: 'iam',
    summary: 'Work on its messages again',
    body: MoveBody,
    reply: REPLIES.Moved,
    errors: [404, 409],
  },
  purgeDeadLetters: {
    route: 'POST /v1/dead-letters/{queue}/purge',
    auth: 'iam',
    summary: 'Delete its messages',
    body: MoveBody,
    reply: REPLIES.Moved,
    errors: [404],
  },
  getCatalog: {
    route: 'GET /v1/catalog',
    auth: 'iam',
    summary: "The deployed catalog, compiled. Its shape is the CLI's own, and may change",
    reply: v.record(v.string(), v.unknown()),
  },
  getHealth: {
    route: 'GET /v1/health',
    auth: 'iam',
    summary: 'What the stack knows of itself',
    reply: REPLIES.Health,
  },
  getStats: {
    route: 'GET /v1/stats',
    auth: 'iam',
    summary: 'Volume, outcomes and delay by class, in at most 96 periods',
    query: StatsQuery,
    reply: REPLIES.Stats,
  },
  importRecords: {
    route: 'POST /v1/imports',
    auth: 'iam',
    summary: 'Import profiles, opt-outs or suppressions',
    body: Import,
    reply: REPLIES.ImportReport,
  },

  createToken: {
    route: 'POST /v1/users/{id}/tokens',
    auth: 'iam',
    summary: "Make a short-lived token for a user's inbox",
    body: TokenBody,
    reply: REPLIES.Token,
    errors: [404],
  },
  listInbox: {
    route: 'GET /v1/inbox',
    auth: 'token',
    summary: "The user's inbox, last delivered first",
    query: InboxQuery,
    reply: pageOf(REPLIES.InboxItem),
  },
  countUnread: {
    route: 'GET /v1/inbox/unread',
    auth: 'token',
    summary: 'Count unread items',
    reply: REPLIES.UnreadCount,
  },
  markRead: {
    route: 'POST /v1/inbox/{id}/read',
    auth: 'token',
    summary: 'Mark an item read',
    errors: [404],
  },
  markAllRead: {
    route: 'POST /v1/inbox/read',
    auth: 'token',
    summary: 'Mark an item and all older ones read',
    body: ReadAllBody,
    reply: REPLIES.MarkedRead,
  },

  showUnsubscribePage: {
    route: 'GET /u/{token}',
    auth: 'link',
    summary: 'The unsubscribe page',
    reply: 'page',
  },
  unsubscribe: {
    route: 'POST /u/{token}',
    auth: 'link',
    summary: "Unsubscribe, by the page's form or by RFC 8058's one click",
    reply: 'page',
    errors: [413],
  },
  showPreferencePage: {
    route: 'GET /p/{token}',
    auth: 'link',
    summary: 'The preference page',
    reply: 'page',
  },
  savePreferencePage: {
    route: 'POST /p/{token}',
    auth: 'link',
    summary: "Save the preference page's form",
    reply: 'page',
    errors: [413, 422],
  },
};
