// The tour uses only the sandbox's port, as a backend would, and stops if anything turns out otherwise than it says.
import { randomBytes } from 'node:crypto';
import { styleText } from 'node:util';
import { signatureOf } from '../lambdas/feeds/standard-webhooks.ts';
import type { Json } from '../sandbox/template.ts';

const step = (title: string): void => console.log(`\n${styleText('bold', title)}`);
const say = (text: string): void => console.log(text.replace(/^(?=.)/gm, '   '));

function expect(what: string, actual: unknown, expected: unknown): void {
  if (actual !== expected) throw new Error(`The tour expected ${what} to be ${expected}, and it was ${actual}.`);
}

export async function playTour(url: string): Promise<void> {
  async function call(path: string, body?: string, headers?: Record<string, string>): Promise<Json> {
    const response = await fetch(url + path, { method: body ? 'POST' : 'GET', body, headers });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const settle = (seconds = 0): Promise<Json> => call('/_sandbox/advance', JSON.stringify({ seconds }));
  const { bus, secrets, now } = await settle();
  const put = (detail: object): Promise<Json> =>
    call(
      '/',
      JSON.stringify({
        Entries: [{ EventBusName: bus, Source: 'shop', DetailType: 'order.paid', Detail: JSON.stringify(detail) }],
      }),
      { 'x-amz-target': 'AWSEvents.PutEvents' },
    );

  // With --data, an earlier tour's customer is still suppressed.
  const run = (await call('/_sandbox/sent')).length > 0 ? `-${randomBytes(2).toString('hex')}` : '';
  const to = { user_id: `42${run}`, email: `customer${run}@example.com` };
  const mailbox = async (): Promise<Json[]> => (await call('/_sandbox/sent')).filter((mail: Json) => mail.to === to.email);

  console.log('This is the stack that `cdk deploy` creates, running on local stand-ins for AWS.');
  step('1. The shop reports one paid order twice: on EventBridge, and over signed HTTP.');
  const paid = {
    event_id: `evt_1${run}`,
    to,
    data: { order_id: 'ord_5544', total: '$42.00', items: [{ name: 'Teapot', quantity: 1 }] },
  };
  await put(paid);
  const body = JSON.stringify({ ...paid, event_type: 'order.paid' });
  const timestamp = `${Math.floor(Date.parse(now) / 1000)}`;
  await call('/v1/events', body, {
    'webhook-id': 'msg_1',
    'webhook-timestamp': timestamp,
    'webhook-signature': signatureOf(secrets.events, 'msg_1', timestamp, Buffer.from(body)),
  });
  await settle(1);
  const [mail, ...extra] = await mailbox();
  expect('the number of extra mails', extra.length, 0);
  say(
    `SES accepted one mail:\n\n  To: ${mail.to}\n  Subject: ${mail.subject}\n\n${mail.text.replace(/\n+/g, '\n').replace(/^/gm, '  ')}`,
  );

  step('2. The mail bounces. SNS posts the bounce to the API.');
  const bounce = { bounceType: 'Permanent', bounceSubType: 'General', bouncedRecipients: [{ emailAddress: to.email }] };
  await call(
    '/_sandbox/sns',
    JSON.stringify({ notificationType: 'Bounce', mail: { messageId: mail.message_id, destination: [to.email] }, bounce }),
  );
  await settle();
  const suppression = await call(`/v1/suppressions/${to.email}`);
  say(`${suppression.address} is now suppressed: ${suppression.reason}.`);

  step('3. The same customer pays for another order.');
  await put({ event_id: `evt_2${run}`, to, data: { order_id: 'ord_5545' } });
  await settle();
  expect('the number of mails', (await mailbox()).length, 1);
  say('No mail goes.');

  step('4. The evidence says why.');
  for (const [id, expected] of [
    [`evt_1${run}`, 'bounced'],
    [`evt_2${run}`, 'skipped'],
  ]) {
    const [evidence] = (await call(`/v1/events/${id}`)).notifications;
    expect(`the status of ${id}`, evidence.status, expected);
    say(`GET /v1/events/${id}\n${describe(evidence).replace(/^/gm, '  ')}`);
  }
  console.log();
}

function describe(evidence: Json): string {
  const list = (items: Json[], show: (item: Json) => string): string => items.map(show).join(', ') || 'none';
  const rows = {
    status: `${evidence.status} (${evidence.reason})`,
    what: `${evidence.type} to ${evidence.address}, key ${evidence.dedup_key}`,
    versions: `policy ${evidence.policy_version}, template ${evidence.template_version}`,
    attempts: list(evidence.attempts, ({ provider, outcome }) => `${provider} ${outcome}`),
    receipts: list(evidence.receipts, ({ kind }) => kind),
    decisions: list(evidence.decisions, ({ verdict, reason, detail }) => `${verdict}: ${reason} after a ${detail}`),
  };
  return Object.entries(rows)
    .map(([name, text]) => name.padEnd(11) + text)
    .join('\n');
}
