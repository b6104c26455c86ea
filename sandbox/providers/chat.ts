// The chat services' incoming webhooks. Any URL on a service's host exists, unless it has "gone" in
// it.
import * as v from 'valibot';
import { type HttpReply, jsonReply } from '../aws/protocol.ts';
import type { Host, StandIn } from './stand-in.ts';

interface ChatService<Body> extends Pick<StandIn, 'serves' | 'faults'> {
  /**
   * The service's documented limits. Unknown fields are refused, so that a misspelt one is seen.
   */
  body: v.GenericSchema<unknown, Body>;
  /** What people in the channel would read. */
  shown(body: Body): string;
  accepted(url: URL, messageId: string): HttpReply;
  gone: HttpReply;
}

function standInFor<Body>(service: ChatService<Body>): StandIn {
  const Request = v.pipe(v.string(), v.parseJson(), service.body);
  function accept(url: URL, body: Body, host: Host): HttpReply {
    const message_id = host.random.bytes(8).readBigUInt64BE().toString();
    // Discord's `wait=true` asks for a fuller reply, and is no part of the address.
    const to = url.href.replace(/[?&]wait=true$/, '');
    const text = service.shown(body);
    host.accept({
      channel: 'chat',
      to,
      text,
      body: Object(body),
      headers: {},
      tags: {},
      message_id,
    });
    return service.accepted(url, message_id);
  }
  return {
    serves: service.serves,
    faults: service.faults,
    answer(url, request, host) {
      if (url.pathname.includes('gone')) return service.gone;
      const isJson = request.headers['content-type'] === 'application/json';
      const parsed = v.safeParse(Request, `${request.body}`);
      if (isJson && parsed.success) return accept(url, parsed.output, host);
      const fault = parsed.issues?.[0];
      const culprit = fault ? v.getDotPath(fault) : 'the content type';
      return host.refuse(`${culprit} is not valid`, service.faults.reject);
    },
  };
}

const textOf = (most: number): v.GenericSchema<string> =>
  v.pipe(v.string(), v.nonEmpty(), v.maxLength(most));

const plainReply = (status: number, body: string, headers = {}): HttpReply => ({
  status,
  headers,
  body,
});

const slackText = (most: number) =>
  v.strictObject({
    type: v.literal('plain_text'),
    text: textOf(most),
    emoji: v.optional(v.boolean()),
  });

const SlackMarkup = v.strictObject({
  type: v.literal('mrkdwn'),
  text: textOf(3000),
  verbatim: v.optional(v.boolean()),
});

const SlackBlock = v.variant('type', [
  v.strictObject({ type: v.literal('header'), text: slackText(150) }),
  v.strictObject({ type: v.literal('section'), text: v.union([slackText(3000), SlackMarkup]) }),
]);

const slack = standInFor({
  serves: ({ host }) => /^hooks\.slack(-gov)?\.com$/.test(host),
  body: v.strictObject({
    blocks: v.pipe(v.array(SlackBlock), v.maxLength(50)),
    text: textOf(40_000),
    ...v.entriesFromList(['mrkdwn', 'unfurl_links', 'unfurl_media'], v.optional(v.boolean())),
  }),
  shown: ({ blocks }) => blocks.map(({ text }) => text.text).join('\n'),
  accepted: () => plainReply(200, 'ok'),
  gone: plainReply(410, 'channel_is_archived'),
  faults: {
    throttle: plainReply(429, 'rate_limited', { 'retry-after': '1' }),
    paused: plainReply(403, 'action_prohibited'),
    reject: plainReply(400, 'invalid_payload'),
  },
});

const discord = standInFor({
  serves: ({ host }) => /^((ptb|canary)\.)?discord(app)?\.com$/.test(host),
  body: v.strictObject({
    content: textOf(2000),
    allowed_mentions: v.optional(v.strictObject({ parse: v.array(v.string()) })),
    flags: v.optional(v.number()),
  }),
  shown: ({ content }) => content.replace(/\\([^\w\s]|_)/g, '$1'),
  accepted: ({ searchParams }, id) =>
    searchParams.get('wait') === 'true' ? jsonReply(200, { id }) : plainReply(204, ''),
  gone: jsonReply(404, { message: 'Unknown Webhook', code: 10015 }),
  faults: {
    throttle: jsonReply(429, { message: 'You are being rate limited.', retry_after: 0.75 }),
    paused: jsonReply(403, { message: 'Missing Permissions', code: 50013 }),
    reject: jsonReply(400, { message: 'Invalid Form Body', code: 50035 }),
  },
});

const TextRun = v.strictObject({
  type: v.literal('TextRun'),
  text: v.string(),
  weight: v.optional(v.picklist(['Lighter', 'Default', 'Bolder'])),
});

const AdaptiveCard = v.strictObject({
  type: v.literal('AdaptiveCard'),
  // RichTextBlock came with 1.2.
  version: v.picklist(['1.2', '1.3', '1.4', '1.5']),
  body: v.array(v.strictObject({ type: v.literal('RichTextBlock'), inlines: v.array(TextRun) })),
  actions: v.array(
    v.strictObject({ type: v.literal('Action.OpenUrl'), title: v.string(), url: v.string() }),
  ),
});

const CardAttachment = v.strictObject({
  contentType: v.literal('application/vnd.microsoft.card.adaptive'),
  content: AdaptiveCard,
});

const flowError = (status: number, code: string): HttpReply =>
  jsonReply(status, { error: { code } });

const teams = standInFor({
  serves: ({ host }) => host.endsWith('.environment.api.powerplatform.com'),
  body: v.pipe(
    v.strictObject({ type: v.literal('message'), attachments: v.strictTuple([CardAttachment]) }),
    v.check((message) => Buffer.byteLength(JSON.stringify(message)) <= 28_000),
  ),
  shown: ({ attachments: [{ content }] }) =>
    content.body.flatMap(({ inlines }) => inlines.map(({ text }) => text)).join('\n'),
  accepted: () => plainReply(202, ''),
  gone: flowError(404, 'WorkflowNotFound'),
  faults: {
    throttle: flowError(429, 'WorkflowRequestsThrottled'),
    paused: flowError(401, 'AuthorizationFailed'),
    reject: flowError(400, 'TriggerInputSchemaMismatch'),
  },
});

export const CHAT_STAND_INS = { slack, discord, teams };
