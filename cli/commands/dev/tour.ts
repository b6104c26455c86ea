// The tour uses only the sandbox's port, as a backend would, and stops if anything turns out otherwise than it says.
import { styleText } from 'node:util';
import { signedHeaders } from '../../../base/standard-webhooks.ts';
import { DAY, HOUR } from '../../../base/time.ts';
import type { Json } from '../../../sandbox/template.ts';

const step = (title: string): void => console.log(`\n${styleText('bold', title)}`);
const say = (text: string): void => console.log(text.replace(/^(?=.)/gm, '   '));

function expect(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected)
    throw new Error(`The tour expected ${what} to be ${expected}, and it was ${actual}.`);
}

/** The tour skips from five in the morning to just past nine. Begun in the past, it can end in the present, which signed requests need. */
export const tourStart = (now: number): number =>
  Math.floor((now - 10 * HOUR) / DAY) * DAY + 5 * HOUR;

export async function playTour(url: string): Promise<void> {
  async function call(
    path: string,
    body?: string,
    headers?: Record<string, string>,
    method = body ? 'POST' : 'GET',
  ): Promise<Json> {
    const response = await fetch(url + path, { method, body, headers });
    if (!response.ok)
      throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const settle = (seconds = 0): Promise<Json> =>
    call('/_sandbox/advance', JSON.stringify({ seconds }));
  const { bus, secrets, now } = await settle();
  const put = (type: string, detail: object): Promise<Json> =>
    call(
      '/',
      JSON.stringify({
        Entries: [
          { EventBusName: bus, Source: 'shop', DetailType: type, Detail: JSON.stringify(detail) },
        ],
      }),
      { 'x-amz-target': 'AWSEvents.PutEvents' },
    );

  const to = { user_id: '42', email: 'customer@example.com' };
  const mailbox = async ({ email } = to): Promise<Json[]> =>
    (await call('/_sandbox/sent')).filter((mail: Json) => mail.to === email);

  console.log('This is the stack that `cdk deploy` creates, running on local stand-ins for AWS.');
  step('1. The shop reports one paid order twice: on EventBridge, and over signed HTTP.');
  const paid = {
    event_id: 'evt_1',
    to,
    data: { order_id: 'ord_5544', total: '$42.00', items: [{ name: 'Teapot', quantity: 1 }] },
  };
  await put('order.paid', paid);
  const body = JSON.stringify({ ...paid, event_type: 'order.paid' });
  await call('/v1/events', body, signedHeaders(secrets.events, 'msg_1', Date.parse(now), body));
  await settle(1);
  const [mail, ...extra] = await mailbox();
  expect('the number of extra mails', extra.length, 0);
  say(`SES accepted one mail:\n\n${picture(mail)}`);

  step('2. The mail bounces. SNS posts the bounce to the API.');
  const bounce = {
    bounceType: 'Permanent',
    bounceSubType: 'General',
    bouncedRecipients: [{ emailAddress: to.email }],
  };
  await call(
    '/_sandbox/sns',
    JSON.stringify({
      notificationType: 'Bounce',
      mail: { messageId: mail.message_id, destination: [to.email] },
      bounce,
    }),
  );
  await settle();
  const suppression = await call(`/v1/suppressions/${to.email}`);
  say(`${suppression.address} is now suppressed: ${suppression.reason}.`);

  step('3. The same customer pays for another order.');
  await put('order.paid', { event_id: 'evt_2', to, data: { order_id: 'ord_5545' } });
  await settle();
  expect('the number of mails', (await mailbox()).length, 1);
  say('No mail goes.');

  step('4. The evidence says why.');
  for (const [id, expected] of [
    ['evt_1', 'bounced'],
    ['evt_2', 'skipped'],
  ]) {
    const [evidence] = (await call(`/v1/events/${id}`)).notifications;
    expect(`the status of ${id}`, evidence.status, expected);
    say(`GET /v1/events/${id}\n${describe(evidence).replace(/^/gm, '  ')}`);
  }

  step('5. A second customer leaves a cart, and opts out while the reminder is waiting.');
  const reader = { user_id: '43', email: 'reader@example.com', time_zone: 'UTC' };
  const choose = (email: boolean): Promise<Json> =>
    call(
      `/v1/users/${reader.user_id}/preferences`,
      JSON.stringify({ topics: { offers: { email } } }),
      {},
      'PATCH',
    );
  const reminder = async (): Promise<Json> => (await call('/v1/events/evt_3')).notifications[0];
  await choose(true);
  await put('cart.updated', { event_id: 'evt_3', to: reader, data: { cart_id: 'c1' } });
  await settle();
  const waiting = await reminder();
  await choose(false);
  await settle(3 * 3600 + 60);
  const stopped = await reminder();
  expect(
    'the reminder',
    `${waiting.reason}, then ${stopped.reason}`,
    'scheduled, then unsubscribed',
  );
  say(
    `The reminder was ${waiting.status} (${waiting.reason}). Three hours later it is ${stopped.status} (${stopped.reason}).`,
  );

  step('6. Three people reply to her review. She gets one digest, at nine.');
  for (const [index, text] of [
    'Does it drip?',
    'Mine came chipped.',
    'Best teapot I have had.',
  ].entries()) {
    await put('review.replied', { event_id: `evt_4_${index}`, to: reader, data: { text } });
    await settle(1);
  }
  const { items } = await call(`/v1/notifications?user_id=${reader.user_id}&status=deferred`);
  await settle((Date.parse(items[0].due_at) - Date.parse((await settle()).now)) / 1000 + 60);
  const digests = await mailbox(reader);
  expect('her mail', digests.map(({ subject }) => subject).join(), '3 new replies to your reviews');
  say(picture(digests[0]));
  console.log();
}

const picture = ({ to, subject, text }: Json): string =>
  `To: ${to}\nSubject: ${subject}\n\n${text
    .trim()
    .replace(/\n+/g, '\n')
    .replace(/(\/u\/.{8})\S+/, '$1…')}`.replace(/^(?=.)/gm, '  ');

function describe(evidence: Json): string {
  const list = (items: Json[], show: (item: Json) => string): string =>
    items.map(show).join(', ') || 'none';
  const rows = {
    status: `${evidence.status} (${evidence.reason})`,
    what: `${evidence.type} to ${evidence.address}, key ${evidence.dedup_key}`,
    versions: `policy ${evidence.policy_version}, template ${evidence.template_version}`,
    attempts: list(evidence.attempts, ({ provider, outcome }) => `${provider} ${outcome}`),
    receipts: list(evidence.receipts, ({ kind }) => kind),
    decisions: list(
      evidence.decisions,
      ({ verdict, reason, detail }) => `${verdict}: ${reason} after a ${detail}`,
    ),
  };
  return Object.entries(rows)
    .map(([name, text]) => name.padEnd(11) + text)
    .join('\n');
}
