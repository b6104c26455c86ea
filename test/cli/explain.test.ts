import { explainCommand } from '../../cli/commands/explain/command.ts';
import {
  bounce,
  emailType,
  PLAIN,
  scratch,
  stackOf,
  start,
  tagged,
  user,
} from '../journeys/room.ts';
import { runCommand } from './in-process.ts';
import { postroom } from './run-postroom.ts';

const email = { subject: 'Subject', text: 'Text' };
const sms = { text: 'Text' };
const bulk = (event, rest) =>
  emailType(event, 'marketing', {
    quietHours: false,
    frequencyCap: false,
    repeatWindow: false,
    ...rest,
  });
const types = {
  ...PLAIN,
  later: emailType('later', 'transactional', { delay: '1h', cancelKey: 'cart' }),
  night: bulk('night', { quietHours: '11:00-13:00' }),
  login: emailType('login', 'security', {
    channels: { email, sms },
    fallback: { channel: 'sms', after: '20s' },
  }),
  refund: emailType('refund', 'transactional', { approval: 'required' }),
  loop: emailType('loop', 'transactional', { loopLimit: 1 }),
  offer: bulk('offer', { topic: 'offers' }),
  capped: bulk('capped', { frequencyCap: { limit: 1, per: '24h' } }),
  once: bulk('once', { repeatWindow: '6h' }),
  like: emailType('like', 'digest', { channels: undefined, into: 'daily' }),
  pushed: emailType('pushed', 'transactional', { channels: { email, push: { title: 'Title' } } }),
  named: emailType('named', 'transactional', {
    channels: { email: { subject: '{{ user.name }}', text: 'Text' } },
  }),
  keyed: emailType('keyed', 'transactional', { dedupKey: '{{ user.user_id }}' }),
  brief: emailType('brief', 'transactional', { retries: ['2s'] }),
  code: emailType('code', 'security', { expiresAfter: '5s' }),
};
const digests = { daily: { when: { daily: '09:00' }, topic: 'news', channels: { email } } };
const stack = stackOf(types, {
  catalog: { digests },
  smsCountries: ['US'],
  allowRecipients: ['@example.com', '@simulator.amazonses.com', '+12025550123', 'user:ana'],
});
const ana = user('ana', { phone: '+12025550123' });

const explain = (room, what, ...more) =>
  runCommand(explainCommand, what, '--url', room.url, ...more);

async function expectCause(room, address, status, reason, cause) {
  const { notifications } = JSON.parse((await explain(room, address, '--json')).text);
  const found = notifications.find((one) => one.status === status && one.reason === reason);
  expect(found?.summary ?? notifications.map((one) => `${one.status}/${one.reason}`)).toMatch(
    cause,
  );
  expect(JSON.stringify(found.steps)).not.toMatch(/undefined|null|NaN/);
}

const twice = (type) => async (room) => [await room.emit(type, ana), await room.emit(type, ana)];
const failing = (mode, count, type, wait) => async (room) => {
  await room.fault('ses', mode, count);
  await room.emit(type, ana);
  await room.advance(wait);
};
const sending =
  (type, wait = '0s') =>
  async (room, email) => {
    await room.emit(type, { ...ana, email });
    await room.advance(wait);
  };

const CASES = [
  [
    'ready',
    null,
    /It is in its queue/,
    async (room) => {
      await room.fault('lanes', 'drop');
      await room.emit('transactional', ana);
    },
  ],
  ['deferred', 'scheduled', /until 2027-03-01 13:00:00 UTC, because .* delay/, sending('later')],
  ['deferred', 'quiet_hours', /their quiet hours, 11:00-13:00 in UTC/, sending('night')],
  ['deferred', 'backoff', /the last attempt failed/, failing('refuse', 1, 'transactional')],
  [
    'deferred',
    'throttled',
    /asked for less traffic \(TooManyRequests/,
    failing('throttle', 1, 'transactional'),
  ],
  [
    'deferred',
    'provider_paused',
    /refuses to send anything \(SendingPaused/,
    failing('paused', 1, 'transactional'),
  ],
  [
    'deferred',
    'campaign_paused',
    /an operator paused the campaign spring/,
    async (room) => {
      await room.ok('POST', '/v1/campaigns/spring/pause');
      await room.emit('marketing', ana, {}, { campaign: 'spring' });
    },
  ],
  [
    'deferred',
    'standby',
    /it is a fallback, and the other channels have their turn first/,
    sending('login'),
  ],
  ['held', 'approval_required', /this type needs approval/, sending('refund')],
  ['held', 'loop_guard', /gone to them 1 time within an hour/, twice('loop')],
  [
    'skipped',
    'suppressed',
    /suppressed since 2027-03-01 12:00:00 UTC: an operator or an import blocked/,
    async (room) => {
      await room.ok('PUT', `/v1/suppressions/${ana.email}`, {});
      await room.emit('transactional', ana);
    },
  ],
  [
    'skipped',
    'unsubscribed',
    /they unsubscribed from news by email on 2027-03-01 12:00:00 UTC/,
    async (room) => {
      await room.choose(ana, { topics: { news: { email: false } } });
      await room.emit('marketing', ana);
    },
  ],
  ['skipped', 'unsubscribed', /the topic offers needs an opt-in/, sending('offer')],
  ['skipped', 'frequency_cap', /had had 1 of the 1 allowed in 24 hours/, twice('capped')],
  [
    'skipped',
    'repeat_window',
    /went to them at 2027-03-01 12:00:00 UTC, and may not repeat within 6 hours/,
    twice('once'),
  ],
  ['skipped', 'digested', /put in the digest ntf_\w+\.$/, sending('like')],
  ['skipped', 'no_address', /they have no device registered/, sending('pushed')],
  [
    'skipped',
    'not_allowed',
    /not in this stack's allowRecipients/,
    sending('transactional'),
    'ana@example.org',
  ],
  [
    'skipped',
    'cancelled',
    /its cancelKey was cancelled at 2027-03-01 12:00:00 UTC/,
    async (room) => {
      await room.emit('later', ana);
      await room.ok('POST', '/v1/cancellations', { key: 'cart' });
      await room.advance('62m');
    },
  ],
  ['skipped', 'not_needed', /it is a fallback, and the email arrived/, sending('login', '30s')],
  [
    'bounced',
    'hard_bounce',
    /bounced for good/,
    sending('transactional', '5s'),
    'bounce@simulator.amazonses.com',
  ],
  [
    'bounced',
    'soft_bounce',
    /bounced for a passing cause/,
    async (room) => {
      await room.fault('receipts', 'drop', 2);
      await room.emit('transactional', ana);
      await room.sns(bounce(ana.email, tagged((await room.sent())[0]), 'Transient'));
    },
  ],
  [
    'failed',
    'provider_rejected',
    /ses refused it for good \(MessageRejected\)/,
    failing('reject', 1, 'transactional'),
  ],
  ['failed', 'render_error', /could not be made\. The subject .*user\.name/, sending('named')],
  [
    'failed',
    'retries_exhausted',
    /after 2 attempts\. The last error was ECONNREFUSED/,
    async (room) => {
      room.failMail({ before: 'refuse' }, 2);
      await room.emit('brief', ana);
      await room.advance('10s');
    },
  ],
  [
    'failed',
    'expired',
    /expired at 2027-03-01 12:00:05 UTC\. It had been waiting because the provider/,
    failing('paused', 9, 'code', '1m'),
  ],
];

test.each(CASES)('from an address alone: %s, %s, %s', async (...row) => {
  const [status, reason, cause, arrange, address = ana.email] = row;
  const room = await start(stack);
  await arrange(room, address);
  await expectCause(room, address, status, reason, cause);
});

test('from an address alone: failed, type_removed', async () => {
  const dataDirectory = scratch();
  const before = await start(stack, { dataDirectory });
  await failing('throttle', 1, 'brief')(before);
  await before.stop();
  const after = await start(stackOf(), { dataDirectory, seed: 'second' });
  await after.advance('3m');
  await expectCause(
    after,
    ana.email,
    'failed',
    'type_removed',
    /brief by email, or its digest, is no longer in the catalog/,
  );
});

test('the story runs from the event through each rule, attempt and receipt, whichever id is given', async () => {
  const room = await start(stack);
  await room.fault('ses', 'refuse');
  await room.emit('capped', ana, {}, { event_id: 'e/1\x1b[2J' });
  await room.advance('7m');
  const { notification_id, policy_version, template_version, attempts } =
    await room.evidence('e/1\x1b[2J');

  const { code, stdout } = await postroom(['explain', ' Ana@Example.com', '--url', room.url]);
  expect(code).toBe(0);
  const allowed =
    /rules let it through: the topic news is on by default.*; they had had 0 of the 1 allowed/;
  const lines = [
    /^capped by email to a\*\*\*@example.com, user ana: delivered$/,
    /^Delivered/,
    /12:00:00 UTC {2}The event capped \(e\/1\\u001b\[2J\) made capped: marketing, by email\.$/,
    allowed,
    /Attempt 1: ses could not take it for now/,
    /Put off until 2027-03-01 12:0[56]/,
    allowed,
    /Attempt 2: ses accepted it/,
  ];
  expect(stdout.split('\n').slice(0, lines.length)).toEqual(
    lines.map((line) => expect.stringMatching(line)),
  );
  expect(stdout).toContain(
    `side accepted it.\n  ${notification_id} · policy ${policy_version} · template capped.email ${template_version}`,
  );
  for (const id of [notification_id, attempts[0].attempt_id, 'e/1\x1b[2J', 'ana'])
    expect(await explain(room, id)).toEqual({ code: 0, text: stdout.trimEnd() });
});

test('a rejected event, a bare suppression, an erased user, too many, and nothing at all each say so', async () => {
  const room = await start(stack);
  await room.emit('securty', ana, {}, { event_id: 'typo' });
  expect((await explain(room, 'typo')).text).toMatch(
    /^All of this event was refused:\n {2}securty: .*security.*\nIf the event is wrong/,
  );
  await room.ok('PUT', '/v1/suppressions/ben@example.com', { reason: 'complaint' });
  expect((await explain(room, 'ben@example.com')).text).toMatch(
    /^This address has been suppressed since .* \(complaint\), which blocks all but security mail\.$/,
  );

  const [id] = await twice('offer')(room);
  expect((await explain(room, 'ana', '--limit', '1')).text).toMatch(
    /\nThere are more\. Raise --limit/,
  );
  const { notification_id } = await room.evidence(id);
  await room.ok('DELETE', '/v1/users/ana');
  const { text } = await explain(room, notification_id);
  expect(text).toMatch(/Its user has been erased/);
  expect(text).not.toMatch(/undefined|null|ana/);
  for (const nothing of ['ana', 'who@', '..', 'a?b', 'ntf_00'])
    expect(await explain(room, nothing)).toEqual({
      code: 2,
      text: expect.stringMatching(/^Nothing is known/),
    });
  await room.stop();
  expect((await explain(room, 'ana')).code).toBe(1);
});

test('a duplicate, a partly refused event, an unknown outcome and a repeated wait each say so', async () => {
  const room = await start(stack);
  const told = async (id) => (await explain(room, id)).text;
  const [first, second] = await twice('keyed')(room);
  expect(await told(second)).toMatch(
    new RegExp(`^This event was a duplicate of the event ${first},`),
  );
  expect(await told(first)).not.toContain('duplicate');
  expect(await told(await room.emit('transactional', [ana, { email: 'ben@' }]))).toMatch(
    /^Part of this event, or a repeat of it, was refused/,
  );
  expect(await told(await room.emit('transactional', { ...ana, time_zone: 'GMT+9' }))).toMatch(
    /^This event was accepted, with something left out:\n.*time_zone/,
  );

  await room.fault('ses', 'error_before_accept');
  expect(await told(await room.emit('security', ana))).toContain('is sent again after 30 seconds');
  await room.fault('ses', 'paused', 99);
  const waiting = await room.emit('transactional', ana);
  expect(await told(waiting)).not.toContain('latest wait');
  await room.advance('6m');
  expect(await told(waiting)).toContain('the latest wait');
});

test('a story does not blame a user for a choice at their address, nor call unsent what may have gone', async () => {
  const room = await start(stack);
  const told = async (id) => (await explain(room, id)).text;
  await room.emit('marketing', ana);
  await room.oneClick((await room.sent())[0]);
  expect(await told(await room.emit('marketing', ana))).toContain('they unsubscribed from news');
  expect(await told(await room.emit('marketing', { user_id: 'ben', email: ana.email }))).toContain(
    'someone at this address unsubscribed from news',
  );

  await room.fault('ses', 'error_before_accept');
  const id = await room.emit('transactional', ana);
  await room.act(id, 'cancel');
  expect(await told(id)).toContain('It may have gone');
  expect(await told(id)).not.toContain('Not sent');
});
