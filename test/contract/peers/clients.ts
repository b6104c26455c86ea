import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { DynamoDBStreams } from '@aws-sdk/client-dynamodb-streams';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';

/** The real SDK clients, aimed at one loopback endpoint. */
export function connect(endpoint) {
  if (!/^http:\/\/127\.0\.0\.1:\d+\/?$/.test(endpoint))
    throw new Error(`A peer must be at http://127.0.0.1:<port>, not at ${endpoint}`);
  const config = () => ({
    endpoint,
    region: 'us-east-1',
    credentials: { accessKeyId: 'offline', secretAccessKey: 'offline' },
    maxAttempts: 1,
  });
  const clients = {
    dynamodb: new DynamoDB(config()),
    streams: new DynamoDBStreams(config()),
    sqs: new SQS({ ...config(), useQueueUrlAsEndpoint: false }),
    sns: new SNS(config()),
    events: new EventBridge(config()),
    secrets: new SecretsManager(config()),
  };
  return {
    ...clients,
    documents: DynamoDBDocument.from(clients.dynamodb),
    disconnect() {
      for (const client of Object.values(clients)) client.destroy();
    },
  };
}
