// biome-ignore lint/suspicious/noExplicitAny: CloudFormation properties and AWS requests are JSON, and each stand-in reads what it needs.
export type Json = any;

export const ACCOUNT = '123456789012';
export const REGION = 'us-east-1';

export interface Template {
  Resources: Record<string, { Type: string; Properties?: Json }>;
  Outputs?: Record<string, { Value: Json }>;
}

/** A resource with every reference resolved. Its physical name is its logical id. */
export interface Resource {
  id: string;
  ref: string;
  arn: string;
  props: Json;
}

/** For each type: the ARN's service and prefix, and the properties that are obeyed or that change nothing here. */
const KNOWN: Record<string, [service: string, prefix: string, properties: string]> = {
  'ApiGatewayV2::Api': ['execute-api', '', 'Name ProtocolType'],
  'ApiGatewayV2::Integration': [
    'apigateway',
    '',
    'ApiId IntegrationType IntegrationUri PayloadFormatVersion',
  ],
  'ApiGatewayV2::Route': ['apigateway', '', 'ApiId AuthorizationType RouteKey Target'],
  'ApiGatewayV2::Stage': ['apigateway', '', 'ApiId AccessLogSettings AutoDeploy StageName'],
  'CloudWatch::Alarm': [
    'cloudwatch',
    'alarm:',
    'AlarmDescription ComparisonOperator Dimensions EvaluationPeriods ExtendedStatistic MetricName Namespace Period Statistic Threshold TreatMissingData',
  ],
  'CloudWatch::Dashboard': ['cloudwatch', 'dashboard/', 'DashboardBody'],
  'DynamoDB::Table': [
    'dynamodb',
    'table/',
    'AttributeDefinitions BillingMode GlobalSecondaryIndexes KeySchema PointInTimeRecoverySpecification StreamSpecification TimeToLiveSpecification',
  ],
  'Events::EventBus': ['events', 'event-bus/', 'Name'],
  'Events::Rule': ['events', 'rule/', 'EventBusName EventPattern ScheduleExpression State Targets'],
  'IAM::Policy': ['iam', 'policy/', 'PolicyDocument PolicyName Roles'],
  'IAM::Role': ['iam', 'role/', 'AssumeRolePolicyDocument'],
  'KMS::Key': ['kms', 'key/', 'Description EnableKeyRotation KeyPolicy RotationPeriodInDays'],
  'Lambda::EventInvokeConfig': [
    'lambda',
    '',
    'FunctionName MaximumEventAgeInSeconds MaximumRetryAttempts Qualifier',
  ],
  'Lambda::EventSourceMapping': [
    'lambda',
    '',
    'BatchSize DestinationConfig EventSourceArn FilterCriteria FunctionName FunctionResponseTypes MaximumRecordAgeInSeconds MaximumRetryAttempts ScalingConfig StartingPosition',
  ],
  'Lambda::Function': [
    'lambda',
    'function:',
    'Architectures Code Description Environment Handler LoggingConfig MemorySize ReservedConcurrentExecutions Role Runtime Timeout',
  ],
  'Lambda::Permission': ['lambda', '', 'Action FunctionName Principal SourceArn'],
  'Logs::LogGroup': ['logs', 'log-group:', 'RetentionInDays'],
  'SES::ConfigurationSet': ['ses', 'configuration-set/', 'SuppressionOptions'],
  'SES::ConfigurationSetEventDestination': ['ses', '', 'ConfigurationSetName EventDestination'],
  'SES::EmailIdentity': ['ses', 'identity/', 'EmailIdentity'],
  'S3::Bucket': ['s3', '', 'Tags'],
  'SMSVOICE::ConfigurationSet': ['sms-voice', 'configuration-set/', 'EventDestinations'],
  'SNS::Subscription': ['sns', '', 'Endpoint Protocol RawMessageDelivery RedrivePolicy TopicArn'],
  'SNS::Topic': ['sns', '', 'KmsMasterKeyId'],
  'SNS::TopicPolicy': ['sns', '', 'PolicyDocument Topics'],
  'SQS::Queue': [
    'sqs',
    '',
    'FifoQueue MaximumMessageSize MessageRetentionPeriod RedrivePolicy SqsManagedSseEnabled VisibilityTimeout',
  ],
  'SQS::QueuePolicy': ['sqs', '', 'PolicyDocument Queues'],
  'SecretsManager::Secret': ['secretsmanager', 'secret:', 'Description GenerateSecretString'],
};

const PSEUDO: Record<string, string> = {
  'AWS::AccountId': ACCOUNT,
  'AWS::Region': REGION,
  'AWS::Partition': 'aws',
  'AWS::URLSuffix': 'amazonaws.com',
};

export const arnOf = (service: string, resource: string): string =>
  `arn:aws:${service}:${service === 'iam' ? '' : REGION}:${ACCOUNT}:${resource}`;

/** A template as CloudFormation would create it. What the sandbox cannot run is an error, never skipped. */
export class Resources {
  readonly outputs: Record<string, string>;
  readonly #template: Template;
  readonly #url: string;
  readonly #byType = new Map<string, Resource[]>();

  constructor(template: Template, url: string) {
    this.#template = template;
    this.#url = url;
    for (const [id, { Properties = {} }] of Object.entries(template.Resources)) {
      const { type, ref, arn, allowed } = this.#identify(id);
      const unknown = Object.keys(Properties).find((name) => !allowed.includes(name));
      if (unknown)
        throw new Error(
          `The sandbox does not know the property ${unknown} of ${id} (AWS::${type})`,
        );
      this.#byType.set(type, [
        ...this.all(type),
        { id, ref, arn, props: this.#resolve(Properties) },
      ]);
    }
    this.outputs = Object.fromEntries(
      Object.entries(template.Outputs ?? {}).map(([name, { Value }]) => [
        name,
        this.#resolve(Value),
      ]),
    );
  }

  /** `type` is written without its `AWS::`. */
  all(type: string): Resource[] {
    return this.#byType.get(type) ?? [];
  }

  #identify(id: string): { type: string; ref: string; arn: string; allowed: string[] } {
    const resource = this.#template.Resources[id];
    if (!resource) throw new Error(`The template refers to ${id}, which it does not have`);
    const type = resource.Type.replace(/^AWS::/, '');
    const [service, prefix, properties] = KNOWN[type] ?? [];
    if (!service || !properties)
      throw new Error(`The sandbox cannot run ${id}, a resource of type ${resource.Type}`);
    const name: string =
      type === 'Events::EventBus'
        ? resource.Properties.Name
        : (resource.Properties?.EmailIdentity ?? id);
    const arn =
      service === 's3'
        ? `arn:aws:s3:::${name.toLowerCase()}`
        : arnOf(service, prefix + name + (service === 'logs' ? ':*' : ''));
    const refs: Record<string, string> = {
      'SQS::Queue': `${this.#url}/${ACCOUNT}/${id}${resource.Properties?.FifoQueue ? '.fifo' : ''}`,
      'S3::Bucket': name.toLowerCase(),
      'SNS::Topic': arn,
      'SecretsManager::Secret': arn,
    };
    return { type, ref: refs[type] ?? name, arn, allowed: properties.split(' ') };
  }

  #resolve(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.#resolve(item));
    if (typeof value !== 'object' || value === null) return value;
    const [name = '', argument] = Object.entries<Json>(value)[0] ?? [];
    if (name === 'Ref') return PSEUDO[argument] ?? this.#identify(argument).ref;
    if (name === 'Fn::Join') return this.#resolve(argument[1]).join(argument[0]);
    if (name === 'Fn::Sub')
      return argument.replace(/\$\{(.+?)\}/g, (_: string, Ref: string) => this.#resolve({ Ref }));
    if (name === 'Fn::GetAtt') return this.#attribute(argument[0], argument[1]);
    if (name.startsWith('Fn::')) throw new Error(`The sandbox does not know the function ${name}`);
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, this.#resolve(child)]),
    );
  }

  #attribute(id: string, attribute: string): string {
    const { arn, ref } = this.#identify(id);
    const value = {
      Arn: arn,
      StreamArn: `${arn}/stream/1`,
      QueueName: ref.replace(/.*\//, ''),
      ApiEndpoint: this.#url,
    }[attribute];
    if (!value) throw new Error(`The sandbox does not know the attribute ${attribute} of ${id}`);
    return value;
  }
}
