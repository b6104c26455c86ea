// Our stand-ins, provisioned from a template as the real stack is.
import { Cloud } from '../../../sandbox/cloud.ts';
import { listen } from '../../../sandbox/server.ts';
import { connect } from './clients.ts';

const arn = (id) => ({ 'Fn::GetAtt': [id, 'Arn'] });
const allow = (Service, Action, Resource) => ({
  Statement: [{ Effect: 'Allow', Principal: { Service }, Action, Resource }],
});

function templateOf({ table, queues = {}, subscribers, rules, secret }) {
  const Resources = {};
  const add = (id, type, Properties) =>
    Object.assign(Resources, { [id]: { Type: `AWS::${type}`, Properties } });

  if (table) add('Table', 'DynamoDB::Table', table);
  if (secret) add('Secret', 'SecretsManager::Secret', { GenerateSecretString: {} });
  for (const [name, { deadLetters, maxReceiveCount, ...properties }] of Object.entries(queues)) {
    const redrive = deadLetters && {
      RedrivePolicy: { deadLetterTargetArn: arn(deadLetters), maxReceiveCount },
    };
    add(name, 'SQS::Queue', { ...properties, ...redrive });
    const PolicyDocument = allow(
      ['sns.amazonaws.com', 'events.amazonaws.com'],
      'sqs:SendMessage',
      arn(name),
    );
    add(`${name}Policy`, 'SQS::QueuePolicy', { Queues: [{ Ref: name }], PolicyDocument });
  }
  if (subscribers) {
    const topic = { Ref: 'Topic' };
    add('Topic', 'SNS::Topic', {});
    add('TopicPolicy', 'SNS::TopicPolicy', {
      Topics: [topic],
      PolicyDocument: allow('ses.amazonaws.com', 'sns:Publish', topic),
    });
    for (const name of subscribers)
      add(`${name}Subscription`, 'SNS::Subscription', {
        TopicArn: topic,
        Protocol: 'sqs',
        Endpoint: arn(name),
        RawMessageDelivery: true,
      });
  }
  if (rules) {
    add('Bus', 'Events::EventBus', { Name: 'bus' });
    for (const [name, EventPattern] of Object.entries(rules))
      add(`${name}Rule`, 'Events::Rule', {
        EventBusName: { Ref: 'Bus' },
        EventPattern,
        State: 'ENABLED',
        Targets: [{ Arn: arn(name) }],
      });
  }
  return { Resources };
}

export async function openSandbox(needs) {
  const server = await listen(0);
  const cloud = new Cloud(
    { template: templateOf(needs), directory: '' },
    { url: server.url, now: Date.now() },
  );
  server.serve = async (request) => cloud.endpoint.serve(request);
  const { resources, clock } = cloud.world;
  const refOf = (type) => resources.all(type)[0]?.ref;
  const clients = connect(server.url);

  const records = [];
  for (const table of cloud.dynamodb.tables) table.onChange = (record) => records.push(record);

  return {
    ...clients,
    TableName: refOf('DynamoDB::Table'),
    EventBusName: refOf('Events::EventBus'),
    SecretId: refOf('SecretsManager::Secret'),
    urls: Object.fromEntries(resources.all('SQS::Queue').map(({ id, ref }) => [id, ref])),
    pass: (seconds) => clock.advance(seconds * 1000),
    // Only SES publishes and only Lambda reads the stream, so the sandbox has no API for either.
    publish: async (message) =>
      cloud.sns.publishFrom('ses', 'contract', refOf('SNS::Topic'), message),
    streamRecords: async () => JSON.parse(JSON.stringify(records)),
    async close() {
      clients.disconnect();
      clock.stop();
      await server.close();
    },
  };
}
