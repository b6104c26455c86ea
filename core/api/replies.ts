// What the API answers. Nothing is validated with these schemas. They give the types, and the
// OpenAPI document.

import * as v from 'valibot';
import type { Problem } from '../../base/problem.ts';
import { isObject } from '../../base/problem.ts';
import { described, shaped } from '../../base/shape.ts';
import { CHANNELS } from '../../channels/specs.ts';
import type { CompiledCatalog } from '../catalog/compiled.ts';
import { CLASSES } from '../notification/classes.ts';
import { STATUSES } from '../notification/model.ts';
import { DEVICE_SCHEMAS } from '../people/device.ts';

const Text = v.string();
const MaybeText = v.nullable(Text);
const Time = v.pipe(v.string(), v.isoTimestamp());
const Count = v.pipe(v.number(), v.integer());
const Inputs = v.nullable(v.record(Text, v.optional(v.union([Text, v.number(), v.boolean()]))));

export const pageOf = <Item>(item: v.GenericSchema<Item>): v.GenericSchema<Page<Item>> =>
  v.object({
    items: v.array(item),
    next_cursor: described('Follow it until it is null, even past an empty page', MaybeText),
  });

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

const Cause = v.object({
  status: Count,
  code: described('Stable, such as invalid_field or not_found', Text),
  detail: Text,
  field: v.optional(Text),
}) satisfies v.GenericSchema<Problem>;

export const ProblemReply = v.object({ type: Text, title: Text, ...Cause.entries });

export const EventQueued = v.object({
  event_id: Text,
  status: v.literal('accepted'),
  problems: described('The recipients and fields that were left out', v.array(Cause)),
});
export type EventQueued = v.InferOutput<typeof EventQueued>;

export const ReceiptTaken = v.object({ status: v.picklist(['queued', 'ignored']) });
export type ReceiptTaken = v.InferOutput<typeof ReceiptTaken>;

const SuppressionReason = v.picklist([
  'manual',
  'hard_bounce',
  'complaint',
  'opted_out',
  'soft_bounces',
]);

export const SuppressionRemoval = v.object({
  at: Time,
  by: described('An IAM principal', Text),
  reason: described('Why the address had been suppressed', SuppressionReason),
  suppressed_at: Time,
});
export type SuppressionRemoval = v.InferOutput<typeof SuppressionRemoval>;

export const Evidence = v.object({
  notification_id: Text,
  source_event: Text,
  source_event_id: MaybeText,
  user_id: MaybeText,
  tenant: MaybeText,
  type: Text,
  class: v.picklist(CLASSES),
  channel: v.picklist(CHANNELS),
  campaign: MaybeText,
  list: described('The list that it came by', MaybeText),
  address: described('Masked', MaybeText),
  device_id: described('For push and webhooks, once it is known', MaybeText),
  dedup_key: described(
    'With any address masked. Null for a security type that makes its own',
    MaybeText,
  ),
  digest_items: described(
    'For a digest, how many items it has, less those left out',
    v.nullable(Count),
  ),
  template_key: Text,
  template_version: Text,
  policy_version: Text,
  preference_basis: Text,
  provider: MaybeText,
  provider_message_id: MaybeText,
  status: v.picklist(STATUSES),
  reason: MaybeText,
  created_at: Time,
  due_at: described('When an open notification is next looked at', v.nullable(Time)),
  expires_at: Time,
  attempts: v.array(
    v.object({
      attempt_id: Text,
      at: Time,
      provider: Text,
      outcome: described(
        'Null while the call is under way',
        v.nullable(v.picklist(['accepted', 'retry', 'rejected', 'unknown'])),
      ),
      error_code: MaybeText,
      outage: described(
        'The provider was failing for everyone, so it spent no retry',
        v.optional(v.literal(true)),
      ),
    }),
  ),
  receipts: v.array(
    v.object({
      attempt_id: Text,
      kind: Text,
      at: Time,
      failed: described(
        'A soft bounce that says that the message did not arrive',
        v.optional(v.literal(true)),
      ),
      listed: described(
        "Nothing was sent, because of the provider's own suppression list",
        v.optional(v.literal(true)),
      ),
    }),
  ),
  decisions: v.array(
    v.object({
      at: Time,
      after_attempts: described('How many attempts came before it', Count),
      verdict: Text,
      reason: MaybeText,
      detail: MaybeText,
      inputs: Inputs,
      until: v.nullable(Time),
    }),
  ),
  forgotten_retries: described(
    'Only the latest ten retries are among the decisions. This counts any before them',
    v.optional(Count),
  ),
  suppression_removals: described(
    'Those at its address that bear on it',
    v.array(SuppressionRemoval),
  ),
  obstacle: described(
    'What would stop it from going now: a cancellation, suppression, departure from a list, ' +
      'read or removed type, or the opt-out that it was skipped for. ' +
      'For an item of a digest, what would leave it out',
    v.nullable(v.object({ reason: Text, detail: MaybeText, inputs: Inputs })),
  ),
  actions: described(
    'What an operator could usefully do to it now',
    v.array(v.picklist(['approve', 'cancel', 'retry'])),
  ),
});
export type Evidence = v.InferOutput<typeof Evidence>;

const EventProblem = v.object({ event_type: Text, ...Cause.entries });

const ListProgress = v.object({
  list: Text,
  members: described('Those found so far who had joined in time, the excepted included', Count),
  done: v.boolean(),
});

export const EventReport = v.object({
  event_id: Text,
  tenant: MaybeText,
  status: v.picklist(['accepted', 'rejected']),
  error: described('The first of the problems', v.nullable(EventProblem)),
  problems: v.array(EventProblem),
  lists: v.array(ListProgress),
  cancels: described('The types whose waiting mail it cancels, if that has its key', v.array(Text)),
  notifications: described('The first 2,000', v.array(Evidence)),
});
export type EventReport = v.InferOutput<typeof EventReport>;

export const Rejection = v.object({
  event_id: Text,
  tenant: MaybeText,
  event_type: Text,
  at: Time,
  problems: described('The first few that stopped it for this person', v.array(Cause)),
});
export type Rejection = v.InferOutput<typeof Rejection>;

export const Cancellation = v.object({ key: Text, cancelled_at: Time });
export type Cancellation = v.InferOutput<typeof Cancellation>;

export const Campaign = v.object({
  campaign: Text,
  tenant: MaybeText,
  status: v.picklist(['running', 'paused', 'cancelled']),
  reason: v.nullable(v.picklist(['operator', 'unsubscribe_rate', 'bounce_rate', 'complaint_rate'])),
  inputs: described('The figures on which it paused itself', Inputs),
  created_at: Time,
  resumes: described('How often it has been resumed', Count),
  counts: described('Its notifications by status', v.record(v.picklist(STATUSES), Count)),
  reactions: described(
    'To the mail sent since it was last resumed',
    v.object({ sent: Count, unsubscribed: Count, bounced: Count, complained: Count }),
  ),
  baseline: described(
    'All marketing mail in the week before it',
    v.nullable(v.object({ sent: Count, unsubscribed: Count })),
  ),
});
export type Campaign = v.InferOutput<typeof Campaign>;

export const Suppression = v.object({
  address: described('Null once its user has been erased', MaybeText),
  reason: SuppressionReason,
  blocks: described('The classes that it stops', v.array(v.picklist(CLASSES))),
  about_bulk_mail: described('It blocks only marketing and digest mail', v.boolean()),
  created_at: Time,
});
export type Suppression = v.InferOutput<typeof Suppression>;

const PROFILE = v.entriesFromList(
  ['email', 'phone', 'name', 'time_zone', 'locale'],
  v.optional(Text),
);

export const Profile = v.object({ user_id: Text, ...PROFILE });
export type Profile = v.InferOutput<typeof Profile>;

const Switches = v.object(v.entriesFromList(CHANNELS, v.optional(v.boolean())));

/** In a history or an export, a setting that was not touched is absent. */
export const Preferences = v.object({
  topics: v.record(Text, Switches),
  channels: Switches,
  frequencies: described(
    'By topic, for those that have any',
    v.optional(v.record(Text, MaybeText)),
  ),
  time_zone: v.nullish(Text),
  quiet_hours: v.nullish(Text),
});
export type Preferences = v.InferOutput<typeof Preferences>;

export const HistoryEntry = v.object({
  at: Time,
  by: described('An IAM principal, or "user"', Text),
  via: Text,
  tenant: described('Where it holds. Null is everywhere', MaybeText),
  notification_id: described('The mail whose link was followed', MaybeText),
  changes: Preferences,
});
export type HistoryEntry = v.InferOutput<typeof HistoryEntry>;

export const Tenant = v.object({
  tenant: Text,
  name: MaybeText,
  data: v.record(Text, v.unknown()),
  from: MaybeText,
  topics: v.record(Text, Switches),
  frequencies: v.record(Text, Text),
});
export type Tenant = v.InferOutput<typeof Tenant>;

export const Member = v.object({ user_id: Text, joined_at: Time });
export type Member = v.InferOutput<typeof Member>;

export const List = v.object({ list: Text, tenant: MaybeText });
export type List = v.InferOutput<typeof List>;

const Labelled = { name: Text, label: Text };

export const PreferenceScreen = v.object({
  ...Preferences.entries,
  tenant: described("The token's", MaybeText),
  form: described(
    'What to show, in the language that fits best',
    v.object({
      language: Text,
      direction: v.picklist(['ltr', 'rtl']),
      channels: v.array(v.object({ name: v.picklist(CHANNELS), label: Text })),
      topics: v.array(
        v.object({
          ...Labelled,
          channels: v.array(v.picklist(CHANNELS)),
          frequencies: v.array(v.object(Labelled)),
        }),
      ),
      usual_time_zone: described('That of a user who has chosen none', Text),
      words: v.record(Text, Text),
    }),
  ),
});
export type PreferenceScreen = v.InferOutput<typeof PreferenceScreen>;

export const Device = v.object({
  device_id: Text,
  kind: v.picklist(DEVICE_SCHEMAS.map(({ entries }) => entries.kind.literal)),
  host: MaybeText,
  registered_at: Time,
  blocked: described("The provider's code, once nothing more can be sent to it", MaybeText),
  secret: described("A webhook's, in the reply to its registration only", v.optional(Text)),
});
export type Device = v.InferOutput<typeof Device>;

const Content = v.object({
  user: v.object({ user_id: v.optional(Text), ...PROFILE }),
  data: v.record(Text, v.unknown()),
  group: v.optional(Text),
  attachments: v.optional(
    v.array(v.object({ bucket: v.optional(Text), key: Text, filename: v.optional(Text) })),
  ),
});

export const InboxItem = v.object({
  id: Text,
  type: Text,
  tenant: MaybeText,
  title: Text,
  body: MaybeText,
  url: MaybeText,
  created_at: described('When it reached the inbox', Time),
  read_at: v.nullable(Time),
});
export type InboxItem = v.InferOutput<typeof InboxItem>;

export const UnreadCount = v.object({
  unread: described('Counting stops at 100', Count),
  labels: described(
    "Those of the component's words that the catalog has in lang, if it has any",
    v.optional(v.record(Text, Text)),
  ),
});
export type UnreadCount = v.InferOutput<typeof UnreadCount>;

export const MarkedRead = v.object({
  more: described('Some are left: send the same request again', v.boolean()),
});
export type MarkedRead = v.InferOutput<typeof MarkedRead>;

export const Token = v.object({ token: Text, expires_at: Time });
export type Token = v.InferOutput<typeof Token>;

export const UserExport = v.object({
  user_id: Text,
  profile: v.nullable(v.object(PROFILE)),
  preferences: Preferences,
  tenant_preferences: v.array(v.object({ tenant: MaybeText, ...Preferences.entries })),
  lists: v.array(List),
  devices: v.array(Device),
  preference_history: v.array(HistoryEntry),
  suppressions: v.array(Suppression),
  notifications: v.array(v.object({ ...Evidence.entries, content: v.nullable(Content) })),
  inbox: described("The items of this page's notifications", v.array(InboxItem)),
  next_cursor: MaybeText,
});
export type UserExport = v.InferOutput<typeof UserExport>;

export const ImportReport = v.object({
  results: described(
    'One for each record, in their order',
    v.array(
      v.object({
        outcome: v.picklist(['imported', 'unchanged', 'superseded', 'invalid']),
        problem: v.optional(Cause),
      }),
    ),
  ),
});

export const Preview = v.object({
  channel: v.picklist(CHANNELS),
  from: MaybeText,
  reply_to: v.optional(Text),
  parts: described(
    'By the names of its templates, such as subject, text and html',
    v.record(Text, v.optional(Text)),
  ),
  attachments: v.array(Text),
  is_example: described(
    "It is security mail, so it shows the type's example and not its own data",
    v.optional(v.boolean()),
  ),
});
export type Preview = v.InferOutput<typeof Preview>;

export const DeadLetterQueue = v.object({ queue: Text, count: Count, can_redrive: v.boolean() });
export type DeadLetterQueue = v.InferOutput<typeof DeadLetterQueue>;

export const DeadLetter = v.object({
  message_id: Text,
  queued_at: Time,
  event_type: MaybeText,
  event_id: MaybeText,
  tenant: MaybeText,
  notification_id: MaybeText,
  problem: described("Why today's catalog would refuse the event", MaybeText),
  cause: described('Why it is here, in words', Text),
  is_recorded: described(
    'Whether the ledger has its event or notification. False too while the ledger cannot be read',
    v.boolean(),
  ),
});
export type DeadLetter = v.InferOutput<typeof DeadLetter>;

export const Moved = v.object({
  moved: Count,
  still_refused: described(
    "Of those moved in a redrive, the events that today's catalog refuses too. They come back",
    Count,
  ),
  more: described('Call again, with the same before', v.boolean()),
  before: Time,
});
export type Moved = v.InferOutput<typeof Moved>;

export const Health = v.object({
  now: Time,
  senders: described(
    'The addresses that mail is from, with * for what a template fills in',
    v.array(Text),
  ),
  providers: v.array(Text),
  feeds: described("The kinds of the stack's feeds", v.array(Text)),
  reserved_security_workers: v.nullable(Count),
  alarm_topic: described('The ARN of the topic that alarms tell', Text),
  swept_at: described("When sweep last recorded SES's quota", v.nullable(Time)),
  lanes: v.array(
    v.object({
      class: v.picklist(CLASSES),
      failing: described('Five calls to SES in a row have failed', v.boolean()),
      receipts_checked_at: v.nullable(Time),
      receipts_heard: described(
        'Whether the mail that was checked then had had a receipt',
        v.nullable(v.boolean()),
      ),
    }),
  ),
});
export type Health = v.InferOutput<typeof Health>;

export const SmokeFindings = v.object({
  unsubscribe_url: Text,
  probe: described(
    'How far the probe has got that went before the mail',
    v.picklist(['unsent', 'accepted', 'heard']),
  ),
  is_outcome_published: described('A user.unsubscribed has been, since the mail', v.boolean()),
  alarms_without_data: described(
    'Of the alarms whose metric any mail should have given data by now',
    v.array(Text),
  ),
});
export type SmokeFindings = v.InferOutput<typeof SmokeFindings>;

export const Alarm = v.object({
  name: described('Its heading in the runbook', Text),
  meaning: Text,
});
export type Alarm = v.InferOutput<typeof Alarm>;

export const Caller = v.object({ principal: described('The ARN that signed the request', Text) });
export type Caller = v.InferOutput<typeof Caller>;

export const Catalog = shaped(v.record(Text, v.unknown()), v.custom<CompiledCatalog>(isObject));

const Points = v.array(v.number());

export const Stats = v.object({
  period_seconds: Count,
  times: described('When each period begins, oldest first', v.array(Time)),
  classes: v.array(
    v.object({
      class: v.picklist(CLASSES),
      sent: Points,
      skipped: Points,
      failed: Points,
      bounced: Points,
      delay_p95_seconds: described(
        'Null for a period with nothing to send',
        v.array(v.nullable(v.number())),
      ),
      delay_goal_seconds: Count,
    }),
  ),
});
export type Stats = v.InferOutput<typeof Stats>;
