// .ci/try-package runs this with the jest set-up that `cdk init` wrote.
import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Producer } from 'postroom/client';
import { startSandbox } from 'postroom/testing';
import { ShopStack } from '../lib/shop-stack';
import type { AppEvent } from './events';

test('the stack has the ledger', () => {
  Template.fromStack(new ShopStack(new App(), 'Shop')).resourceCountIs('AWS::DynamoDB::Table', 1);
}, 60_000);

test("the client's event becomes a mail", async () => {
  const sandbox = await startSandbox<AppEvent>();
  try {
    const producer = new Producer<AppEvent>({ url: sandbox.url, secret: sandbox.secret });
    await producer.emit({
      event_type: 'order.paid',
      event_id: 1,
      to: { email: 'a@example.com' },
      data: { order_id: 'o1' },
    });
    expect(await sandbox.sent()).toMatchObject([{ subject: 'Your order o1 is confirmed' }]);
    // @ts-expect-error: the event is misspelt
    await expect(sandbox.emit({ event_type: 'order.payed', event_id: 2 })).rejects.toThrow(
      'Did you mean order.paid?',
    );
  } finally {
    await sandbox.stop();
  }
}, 60_000);
