import type { Functions } from '../lambda/functions.ts';
import { ACCOUNT, arnOf, type Json, REGION, type Resource } from '../template.ts';
import type { World } from '../world.ts';
import { matchesPattern } from './pattern.ts';
import { Invalid, type Operations } from './protocol.ts';
import type { Sqs } from './sqs.ts';

/** EventBridge: rules that deliver to queues, and schedules that invoke functions. */
export class Events {
  /** Sees every event that a bus takes. */
  onEvent?: (event: Json) => void;
  readonly #world: World;
  readonly #sqs: Sqs;
  readonly #rules: Resource[];

  constructor(world: World, sqs: Sqs, functions: Functions) {
    this.#world = world;
    this.#sqs = sqs;
    this.#rules = world.resources
      .all('Events::Rule')
      .filter(({ props }) => props.State === 'ENABLED');
    for (const rule of this.#rules.filter(({ props }) => props.ScheduleExpression))
      this.#schedule(rule, functions);
  }

  #envelope(
    source: string,
    type: string,
    time: number,
    detail: string,
    resources: string[] = [],
  ): { id: string; text: string } {
    const id = this.#world.random.uuid();
    const head = {
      version: '0',
      id,
      'detail-type': type,
      source,
      account: ACCOUNT,
      time: new Date(time).toISOString().replace(/\.\d+/, ''),
      region: REGION,
      resources,
    };
    // The detail goes in as it was written, so that its numbers keep their digits.
    return { id, text: `${JSON.stringify(head).slice(0, -1)},"detail":${detail}}` };
  }

  #schedule({ arn, props }: Resource, functions: Functions): void {
    const { clock, iam, complain } = this.#world;
    const minutes = Number(/^rate\((\d+) minutes?\)$/.exec(props.ScheduleExpression)?.[1]);
    if (!minutes)
      throw new Error(`The sandbox does not know the schedule ${props.ScheduleExpression}`);
    const fire = (): void => {
      for (const { Arn } of props.Targets) {
        if (iam.allowsService('events', arn, 'lambda:InvokeFunction', Arn))
          void functions
            .get(Arn)
            .invoke(this.#envelope('aws.events', 'Scheduled Event', clock.now, '{}').text);
        else complain(`${arn} may not invoke ${Arn}`);
      }
      clock.after(minutes * 60_000, fire);
    };
    clock.after(0, fire);
  }

  #put({ EventBusName = 'default', Source, DetailType, Detail, Time, Resources }: Json): object {
    const missing = Object.entries({ Source, DetailType, Detail }).find(
      ([, value]) => typeof value !== 'string' || value === '',
    );
    if (missing)
      return {
        ErrorCode: 'InvalidArgument',
        ErrorMessage: `Parameter ${missing[0]} is not valid. Reason: ${missing[0]} is a required argument.`,
      };
    if (!isJsonObject(Detail))
      return { ErrorCode: 'MalformedDetail', ErrorMessage: 'Detail is malformed.' };
    if (Source.startsWith('aws.'))
      return {
        ErrorCode: 'NotAuthorizedForSourceException',
        ErrorMessage: 'Not authorized for the source.',
      };
    if (this.#world.weather.entryFails('events'))
      return { ErrorCode: 'InternalFailure', ErrorMessage: 'Internal failure' };

    const { id, text } = this.#envelope(
      Source,
      DetailType,
      Time ? Time * 1000 : this.#world.clock.now,
      Detail,
      Resources,
    );
    const bus = this.#world.resources
      .all('Events::EventBus')
      .find(({ ref, arn }) => [ref, arn].includes(EventBusName));
    if (!bus)
      this.#world.complain(
        `An event was put on the bus "${EventBusName}", which the stack does not have. AWS would accept it and drop it`,
      );
    const event = JSON.parse(text);
    if (bus) this.onEvent?.(event);
    for (const { arn, props } of this.#rules) {
      if (
        !bus ||
        !props.EventPattern ||
        (props.EventBusName ?? 'default') !== bus.ref ||
        !matchesPattern(props.EventPattern, event)
      )
        continue;
      for (const target of props.Targets)
        this.#sqs.deliverFrom('events', arn, text, target.Arn, target.DeadLetterConfig?.Arn);
    }
    return { EventId: id };
  }

  readonly operations: Operations = {
    PutEvents: ({ Entries: entries }, authorize) => {
      if (!Array.isArray(entries) || entries.length === 0 || entries.length > 10)
        throw new Invalid('ValidationException', 'Entries must have from 1 to 10 members');
      if (entries.some((entry) => entry?.DetailType?.length > 128))
        throw new Invalid('ValidationException', 'DetailType must have at most 128 characters');
      const size = Buffer.byteLength(
        entries.map((entry) => `${entry?.Source}${entry?.DetailType}${entry?.Detail}`).join(''),
      );
      if (size >= 1024 * 1024)
        throw new Invalid(
          'ValidationException',
          'Total size of the entries in the request is over the limit.',
        );
      for (const entry of entries)
        authorize(
          'events:PutEvents',
          entry?.EventBusName?.startsWith?.('arn:')
            ? entry.EventBusName
            : arnOf('events', `event-bus/${entry?.EventBusName}`),
        );
      const Entries = entries.map((entry) => this.#put(entry ?? {}));
      return { FailedEntryCount: Entries.filter((entry) => 'ErrorCode' in entry).length, Entries };
    },
  };
}

function isJsonObject(text: string): boolean {
  try {
    return text.trimStart().startsWith('{') && JSON.parse(text) !== null;
  } catch {
    return false;
  }
}
