import { RESOURCE_TYPES } from './resource-types.ts';

/** CloudFormation properties and AWS requests. */
// biome-ignore lint/suspicious/noExplicitAny: each stand-in reads only what it needs of them.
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

const PSEUDO_PARAMETERS: Record<string, string> = {
  'AWS::AccountId': ACCOUNT,
  'AWS::Region': REGION,
  'AWS::Partition': 'aws',
  'AWS::URLSuffix': 'amazonaws.com',
};

export const arnOf = (service: string, resource: string): string =>
  `arn:aws:${service}:${service === 'iam' ? '' : REGION}:${ACCOUNT}:${resource}`;

function resourceArn(service: string, prefix: string, name: string): string {
  if (service === 's3') return `arn:aws:s3:::${name.toLowerCase()}`;
  const suffix = service === 'logs' ? ':*' : '';
  return arnOf(service, prefix + name + suffix);
}

/** Buses and email identities have names of their own. Anything else goes by its logical id. */
function physicalName(type: string, id: string, properties: Json): string {
  if (type === 'Events::EventBus') return properties.Name;
  return properties?.EmailIdentity ?? id;
}

/**
 * A template as CloudFormation would create it. What the sandbox cannot run is an error, never
 * skipped.
 */
export class Resources {
  readonly outputs: Record<string, string> = {};
  readonly #template: Template;
  readonly #url: string;
  readonly #byType = new Map<string, Resource[]>();

  constructor(template: Template, url: string) {
    this.#template = template;
    this.#url = url;
    for (const [id, { Properties = {} }] of Object.entries(template.Resources)) {
      const { type, ref, arn, allowed } = this.#identify(id);
      const unknown = Object.keys(Properties).find((name) => !allowed.includes(name));
      if (unknown) {
        throw new Error(
          `The sandbox does not know the property ${unknown} of ${id} (AWS::${type})`,
        );
      }
      const resource = { id, ref, arn, props: this.#resolve(Properties) };
      this.#byType.set(type, [...this.all(type), resource]);
    }
    for (const [name, { Value }] of Object.entries(template.Outputs ?? {})) {
      this.outputs[name] = this.#resolve(Value);
    }
  }

  /** `type` is written without its `AWS::`. */
  all(type: string): Resource[] {
    return this.#byType.get(type) ?? [];
  }

  #identify(id: string): { type: string; ref: string; arn: string; allowed: string[] } {
    const resource = this.#template.Resources[id];
    if (!resource) throw new Error(`The template refers to ${id}, which it does not have`);
    const type = resource.Type.replace(/^AWS::/, '');
    const known = RESOURCE_TYPES[type];
    if (!known) {
      throw new Error(`The sandbox cannot run ${id}, a resource of type ${resource.Type}`);
    }
    const name = physicalName(type, id, resource.Properties);
    const arn = resourceArn(known.service, known.prefix ?? '', name);
    const queueName = resource.Properties?.FifoQueue ? `${id}.fifo` : id;
    // `Ref` gives the name, but for these types.
    const refs: Record<string, string> = {
      'SQS::Queue': `${this.#url}/${ACCOUNT}/${queueName}`,
      'S3::Bucket': name.toLowerCase(),
      'SNS::Topic': arn,
      'SecretsManager::Secret': arn,
    };
    return { type, ref: refs[type] ?? name, arn, allowed: known.properties };
  }

  #resolve(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.#resolve(item));
    if (typeof value !== 'object' || value === null) return value;
    const [name = '', argument] = Object.entries<Json>(value)[0] ?? [];
    if (name === 'Ref') return PSEUDO_PARAMETERS[argument] ?? this.#identify(argument).ref;
    if (name === 'Fn::Join') return this.#resolve(argument[1]).join(argument[0]);
    if (name === 'Fn::Sub') {
      return argument.replace(/\$\{(.+?)\}/g, (_: string, Ref: string) => this.#resolve({ Ref }));
    }
    if (name === 'Fn::GetAtt') return this.#attribute(argument[0], argument[1]);
    if (name.startsWith('Fn::')) throw new Error(`The sandbox does not know the function ${name}`);
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, this.#resolve(child)]),
    );
  }

  #attribute(id: string, attribute: string): string {
    const { arn, ref } = this.#identify(id);
    const attributes: Record<string, string> = {
      Arn: arn,
      StreamArn: `${arn}/stream/1`,
      QueueName: ref.replace(/.*\//, ''),
      ApiEndpoint: this.#url,
    };
    const value = attributes[attribute];
    if (!value) throw new Error(`The sandbox does not know the attribute ${attribute} of ${id}`);
    return value;
  }
}
