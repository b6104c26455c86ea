// Somebody else's emulator, provisioned by SDK calls. Names are unique, since test files share one
// moto.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from './clients.ts';

async function createQueues({ sqs }, queues) {
  const [urls, arns] = [{}, {}];
  for (const [name, { deadLetters, maxReceiveCount, ...properties }] of Object.entries(queues)) {
    const Attributes = Object.fromEntries(
      Object.entries(properties).map(([key, value]) => [key, `${value}`]),
    );
    if (deadLetters)
      Attributes.RedrivePolicy = JSON.stringify({
        deadLetterTargetArn: arns[deadLetters],
        maxReceiveCount,
      });
    const { QueueUrl } = await sqs.createQueue({ QueueName: randomUUID(), Attributes });
    urls[name] = QueueUrl;
    arns[name] = (
      await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['QueueArn'] })
    ).Attributes.QueueArn;
  }
  return { urls, arns };
}

async function createTable({ dynamodb, streams }, table) {
  const TableName = randomUUID();
  const StreamSpecification = { ...table.StreamSpecification, StreamEnabled: true };
  const { TableDescription } = await dynamodb.createTable({
    ...table,
    TableName,
    StreamSpecification,
  });
  async function streamRecords() {
    const StreamArn = TableDescription.LatestStreamArn;
    const [{ ShardId }] = (await streams.describeStream({ StreamArn })).StreamDescription.Shards;
    const { ShardIterator } = await streams.getShardIterator({
      StreamArn,
      ShardId,
      ShardIteratorType: 'TRIM_HORIZON',
    });
    return (await streams.getRecords({ ShardIterator })).Records;
  }
  return { TableName, streamRecords };
}

async function createTopic({ sns }, queueArns) {
  const { TopicArn } = await sns.createTopic({ Name: randomUUID() });
  for (const Endpoint of queueArns)
    await sns.subscribe({
      TopicArn,
      Protocol: 'sqs',
      Endpoint,
      Attributes: { RawMessageDelivery: 'true' },
    });
  return { publish: (Message) => sns.publish({ TopicArn, Message }) };
}

async function createBus({ events }, rules, arns) {
  const EventBusName = randomUUID();
  await events.createEventBus({ Name: EventBusName });
  for (const [Name, pattern] of Object.entries(rules)) {
    await events.putRule({ EventBusName, Name, EventPattern: JSON.stringify(pattern) });
    await events.putTargets({
      EventBusName,
      Rule: Name,
      Targets: [{ Id: 'queue', Arn: arns[Name] }],
    });
  }
  return { EventBusName };
}

export async function openEmulator(url, { table, queues = {}, subscribers, rules, secret }) {
  const clients = connect(url);
  const { urls, arns } = await createQueues(clients, queues);
  const subscriberArns = subscribers?.map((name) => arns[name]);
  return {
    ...clients,
    urls,
    ...(table && (await createTable(clients, table))),
    ...(subscribers && (await createTopic(clients, subscriberArns))),
    ...(rules && (await createBus(clients, rules, arns))),
    SecretId:
      secret &&
      (await clients.secrets.createSecret({ Name: randomUUID(), SecretString: randomUUID() })).ARN,
    pass: (seconds) => sleep(seconds * 1000),
    async close() {
      // moto copies every table at each transaction, so one left behind would slow the rest.
      if (table) await clients.dynamodb.deleteTable({ TableName: this.TableName });
      clients.disconnect();
    },
  };
}
