import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Duration, RemovalPolicy, Stack, Stage, Validations } from 'aws-cdk-lib';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { hash } from '../../base/hash.ts';
import { CATALOG_FILE, type CompiledCatalog } from '../../core/catalog/compiled.ts';
import { PACKAGE_ROOT } from '../package-root.ts';

const BUNDLES = join(PACKAGE_ROOT, 'dist', 'lambdas');

export interface WorkerProps {
  bundle:
    | 'gateway'
    | 'intake'
    | 'relay'
    | 'deliver'
    | 'reconcile'
    | 'sweep'
    | 'api'
    | 'portal'
    | 'outbox';
  seconds: number;
  catalog?: CompiledCatalog;
  reserved?: number;
}

export const logGroup = (scope: Construct, id: string): LogGroup =>
  new LogGroup(scope, id, {
    retention: RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });

/** A resolved value as cdk-nag spells it. */
function spelt(value: string | Record<string, never>): string {
  if (typeof value === 'string') return value;
  const {
    Ref,
    'Fn::GetAtt': attribute,
    'Fn::Join': join,
  } = value as { Ref?: string; 'Fn::GetAtt'?: string[]; 'Fn::Join'?: [string, string[]] };
  return join ? join[1].map(spelt).join(join[0]) : `<${Ref ?? attribute?.join('.')}>`;
}

/** One function, with a role that begins with nothing but its own log group. */
export class Worker extends Construct {
  readonly function: LambdaFunction;

  constructor(scope: Construct, id: string, { bundle, seconds, catalog, reserved }: WorkerProps) {
    super(scope, id);
    const logs = logGroup(this, 'Logs');
    this.function = new LambdaFunction(this, 'Function', {
      description: `Postroom ${bundle}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      handler: 'index.handler',
      code: Code.fromAsset(this.#codeFolder(bundle, catalog)),
      memorySize: 512,
      timeout: Duration.seconds(seconds),
      reservedConcurrentExecutions: reserved,
      role: new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') }),
      logGroup: logs,
    });
    logs.grantWrite(this.function);
    Validations.of(this.function).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'The bundles are built for, and tested on, Node 24.',
    });
  }

  /** The catalog lies beside the bundle, so that an edit to it changes the asset's hash. */
  #codeFolder(bundle: string, catalog?: CompiledCatalog): string {
    const source = join(BUNDLES, bundle);
    if (!existsSync(join(source, 'index.js')))
      throw new Error(`Postroom's ${bundle} bundle is missing. Run "npm run build" first.`);
    const names = readdirSync(source).filter((name) => name.endsWith('.js'));
    const files = names
      .sort()
      .map((name) => [name, readFileSync(join(source, name), 'latin1')] as const);
    const folder = join(
      Stage.of(this)?.outdir ?? '',
      'postroom',
      `${bundle}-${hash(files, catalog)}`,
    );
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of files) writeFileSync(join(folder, name), text, 'latin1');
    if (catalog) writeFileSync(join(folder, CATALOG_FILE), JSON.stringify(catalog));
    return folder;
  }

  addEnvironment(name: string, value: string): void {
    this.function.addEnvironment(name, value);
  }

  /** For what the function reads with `setting`. */
  addSetting(name: string, value: unknown): void {
    this.addEnvironment(
      name,
      Stack.of(this).toJsonString(JSON.parse(JSON.stringify(value ?? null))),
    );
  }

  /** Gives the id by which to read it. A secret that was imported by name has no whole ARN. */
  mayRead(secret: ISecret): string {
    this.allow(
      ['secretsmanager:GetSecretValue'],
      [secret.secretFullArn ?? `${secret.secretArn}-??????`],
    );
    secret.encryptionKey?.grantDecrypt(this.function);
    return secret.secretFullArn ?? secret.secretName;
  }

  allow(actions: string[], resources: string[], conditions?: Record<string, unknown>): void {
    this.function.addToRolePolicy(new PolicyStatement({ actions, resources, conditions }));
  }

  /** Tells cdk-nag why a grant cannot name its resources one by one. */
  excuseWildcard(resource: string, reason: string): void {
    Validations.of(this).acknowledge({
      id: `AwsSolutions-IAM5[Resource::${spelt(Stack.of(this).resolve(resource))}]`,
      reason,
    });
  }

  readsSecret(variable: string, secret: ISecret): void {
    this.addEnvironment(variable, this.mayRead(secret));
  }

  /** `Webhooks` adds to its `HOOKS`. */
  publishesOutcomes(bus: IEventBus): void {
    this.addEnvironment('BUS', bus.eventBusName);
    this.addSetting('HOOKS', []);
    this.allow(['events:PutEvents'], [bus.eventBusArn]);
  }

  sendsTo(variable: string, queue: IQueue): void {
    this.addEnvironment(variable, queue.queueUrl);
    this.allow(['sqs:SendMessage'], [queue.queueArn]);
  }
}
