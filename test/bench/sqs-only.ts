// The yardstick for cold starts: the least that a function which calls AWS can be.
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';

const client = new SQSClient();

export const handler = (event: unknown): Promise<unknown> =>
  client.send(
    new SendMessageCommand({ QueueUrl: process.env.QUEUE, MessageBody: JSON.stringify(event) }),
  );
