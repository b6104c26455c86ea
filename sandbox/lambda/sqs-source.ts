import { handleOf, type Message, md5, type Queue } from '../aws/sqs.ts';
import { type Json, REGION } from '../template.ts';
import type { World } from '../world.ts';
import { failedItems } from './failures.ts';
import type { LambdaFunction } from './functions.ts';

/** Lambda begins with five pollers, and adds five a second while there is a backlog. The sandbox stops at this many. */
const MOST_POLLERS = 20;

/** Lambda's event source mapping for a queue. */
export function pollQueue(
  { clock, weather }: World,
  mapping: Json,
  queue: Queue,
  target: LambdaFunction,
): void {
  const { arn, id, props } = queue.resource;
  target.needs(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], arn);
  if ((props.VisibilityTimeout ?? 30) < (target.resource.props.Timeout ?? 3))
    throw new Error(`The visibility timeout of ${id} is shorter than its function's timeout`);
  if (mapping.FilterCriteria)
    throw new Error('The sandbox does not filter the messages of a queue');
  const most = mapping.ScalingConfig?.MaximumConcurrency ?? MOST_POLLERS;
  let busy = 0;
  let polling = false;

  const toRecord = (message: Message): Json => ({
    messageId: message.id,
    receiptHandle: handleOf(message),
    body: message.body,
    attributes: {
      ApproximateReceiveCount: `${message.receives}`,
      SentTimestamp: `${message.sentAt}`,
      MessageGroupId: message.group,
    },
    messageAttributes: {},
    md5OfBody: md5(message.body),
    eventSource: 'aws:sqs',
    eventSourceARN: arn,
    awsRegion: REGION,
  });

  async function work(messages: Message[]): Promise<void> {
    busy++;
    const result = await target.invoke(JSON.stringify({ Records: messages.map(toRecord) }));
    const failed = failedItems(
      mapping,
      result,
      messages.map((message) => message.id),
    );
    for (const message of messages)
      if (!failed.includes(message.id)) queue.remove(handleOf(message));
    busy--;
    poll();
  }

  function poll(): void {
    if (polling || busy >= most || queue.depth === 0) return;
    polling = true;
    clock.after(weather.latency('poll'), () => {
      polling = false;
      while (busy < most) {
        const messages = queue.receive(mapping.BatchSize ?? 10);
        if (messages.length === 0) return;
        void work(messages);
      }
    });
  }

  queue.onVisible = poll;
  poll();
}
