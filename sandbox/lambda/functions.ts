import { join } from 'node:path';
import type { CloudWatch } from '../aws/cloudwatch.ts';
import type { HttpRequest } from '../aws/protocol.ts';
import { type Json, REGION, type Resource } from '../template.ts';
import type { World } from '../world.ts';
import { Bundle, Instance } from './instance.ts';
import type { Answer } from './wire.ts';

export type Result = { ok: true; value: Json } | { ok: false };

/** A function's way out, as one instance holds it. */
export interface Caller {
  id: string;
  role: string;
  crash(): void;
}

export interface Network {
  call(
    caller: Caller,
    origin: string,
    request: HttpRequest,
    answer: (answer: Answer) => void,
  ): void;
  fetch(caller: Caller, url: URL): Promise<Response>;
}

/** An instance, and how to end the invocation that it is running. */
interface Slot {
  instance?: Instance;
  finish?: (result: Result) => void;
}

export const folderOf = ({ props }: Resource, assembly: string): string =>
  join(assembly, `asset.${props.Code.S3Key.replace(/\.zip$/, '')}`);

export const environmentOf = (
  { id, props }: Resource,
  folder: string,
  endpoint: string,
): Record<string, string> => ({
  ...props.Environment?.Variables,
  AWS_REGION: REGION,
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: 'sandbox',
  AWS_SECRET_ACCESS_KEY: 'sandbox',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_LAMBDA_FUNCTION_NAME: id,
  AWS_LAMBDA_FUNCTION_MEMORY_SIZE: `${props.MemorySize ?? 128}`,
  AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
  LAMBDA_TASK_ROOT: folder,
});

export class LambdaFunction {
  readonly resource: Resource;
  readonly bundle: Bundle;
  readonly #world: World;
  readonly #network: Network;
  readonly #logs: CloudWatch;
  readonly #env: Record<string, string>;
  readonly #idle: Slot[] = [];
  #running = 0;

  constructor(
    world: World,
    resource: Resource,
    assembly: string,
    network: Network,
    logs: CloudWatch,
  ) {
    this.#world = world;
    this.resource = resource;
    this.#network = network;
    this.#logs = logs;
    const { Environment, LoggingConfig, Runtime } = resource.props;
    if (Runtime !== 'nodejs24.x')
      throw new Error(`The sandbox cannot run ${resource.id} on ${Runtime}`);
    if (Buffer.byteLength(JSON.stringify(Environment?.Variables ?? {})) > 4096)
      throw new Error(`The environment of ${resource.id} is over Lambda's 4 KB`);
    const group = world.resources
      .all('Logs::LogGroup')
      .find(({ ref }) => ref === LoggingConfig?.LogGroup);
    this.needs(
      ['logs:CreateLogStream', 'logs:PutLogEvents'],
      group?.arn.replace(/\*$/, 'log-stream:1') ?? 'its log group',
    );

    const folder = folderOf(resource, assembly);
    this.bundle = new Bundle(folder, `${resource.props.Handler.split('.')[0]}.js`);
    this.#env = environmentOf(resource, folder, world.url);
  }

  /** For what Lambda itself does with the function's role. Without these the stack would not deploy, or would not log. */
  needs(actions: string[], resource: string): void {
    const lacking = actions.find(
      (action) =>
        !this.#world.iam.allows({ principal: this.resource.props.Role, action, resource }),
    );
    if (lacking)
      throw new Error(`The role of ${this.resource.id} does not allow ${lacking} on ${resource}`);
  }

  /** One of Lambda's own metrics. */
  report(metric: string, value: number): void {
    this.#logs.record('AWS/Lambda', metric, [['FunctionName', this.resource.id]], value);
  }

  invoke(event: string): Promise<Result> {
    const { clock, weather, random } = this.#world;
    const { id, arn, props } = this.resource;
    if (this.#running >= (props.ReservedConcurrentExecutions ?? Number.POSITIVE_INFINITY))
      return Promise.resolve({ ok: false });
    this.#running++;
    const slot = this.#idle.pop() ?? {};
    const { promise, resolve } = Promise.withResolvers<Result>();
    const start = slot.instance ? 0 : weather.latency('cold');
    const deadline = clock.now + start + (props.Timeout ?? 3) * 1000;
    const timeout = clock.after(deadline - clock.now, () => this.#kill(slot, 'Task timed out'));

    const finish = (result: Result): void => {
      if (slot.finish !== finish) return;
      slot.finish = undefined;
      timeout.cancel();
      this.#running--;
      if (slot.instance?.alive) this.#idle.push(slot);
      this.report('Errors', result.ok ? 0 : 1);
      resolve(result);
    };
    slot.finish = finish;

    const run = async (): Promise<Json> => {
      slot.instance ??= this.#start(slot);
      const context = {
        awsRequestId: random.uuid(),
        functionName: id,
        functionVersion: '$LATEST',
        invokedFunctionArn: arn,
        memoryLimitInMB: `${props.MemorySize}`,
        getRemainingTimeInMillis: () => deadline - clock.now,
      };
      return JSON.parse(
        JSON.stringify(
          (await slot.instance.exports[props.Handler.split('.')[1]](JSON.parse(event), context)) ??
            null,
        ),
      );
    };
    clock.after(start, () => {
      run().then(
        (value) => finish({ ok: true, value }),
        (error: Error) => {
          this.#logs.log(
            id,
            JSON.stringify({ errorType: error.name, errorMessage: error.message }),
          );
          if (!slot.instance) this.#world.complain(`${id} could not start: ${error.message}`);
          finish({ ok: false });
        },
      );
    });
    return promise;
  }

  #kill(slot: Slot, why: string): void {
    if (slot.instance) slot.instance.alive = false;
    this.#logs.log(this.resource.id, why);
    slot.finish?.({ ok: false });
  }

  #start(slot: Slot): Instance {
    const { id, props } = this.resource;
    const caller: Caller = {
      id,
      role: props.Role,
      crash: () => this.#kill(slot, 'Runtime exited'),
    };
    const mayCall = (): boolean => {
      if (slot.instance?.alive && !slot.finish)
        this.#world.complain(
          `${id} made a call between invocations, when Lambda would have frozen it`,
        );
      return slot.instance?.alive === true;
    };
    return new Instance(this.bundle, this.#world, {
      env: { ...this.#env },
      log: (line) => this.#logs.log(id, line),
      transport: (origin, request, answer) =>
        mayCall() &&
        this.#network.call(
          caller,
          origin,
          request,
          (reply) => slot.instance?.alive && answer(reply),
        ),
      fetch: (url) => (mayCall() ? this.#network.fetch(caller, url) : new Promise(() => {})),
    });
  }
}

export class Functions {
  readonly #all: LambdaFunction[];

  constructor(world: World, assembly: string, network: Network, logs: CloudWatch) {
    this.#all = world.resources
      .all('Lambda::Function')
      .map((resource) => new LambdaFunction(world, resource, assembly, network, logs));
  }

  /** By name or ARN. */
  get(name: string): LambdaFunction {
    const found = this.#all.find(({ resource }) => resource.ref === name || resource.arn === name);
    if (!found) throw new Error(`The stack has no function ${name}`);
    return found;
  }
}
