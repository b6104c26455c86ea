import { contract } from './contract.ts';
import { drain } from './messages.ts';

const clause = contract(['moto', 'fauxqs'], {
  queues: { first: {}, second: {}, other: {} },
  subscribers: ['first', 'second'],
});

clause(
  'raw delivery gives each subscribed queue the message itself, with no envelope',
  async (aws) => {
    const messages = ['Successfully validated SNS topic.', '{"eventType":"Bounce", "to":"é😀\\n"}'];
    for (const message of messages) await aws.publish(message);
    await aws.pass(0.05);
    expect(await drain(aws, aws.urls.first)).toEqual(messages);
    expect(await drain(aws, aws.urls.second)).toEqual(messages);
    expect(await drain(aws, aws.urls.other)).toEqual([]);
  },
);
