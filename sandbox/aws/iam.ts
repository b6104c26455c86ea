import { ACCOUNT, type Json, type Resources } from '../template.ts';

export type Context = Record<string, string | string[]>;

/** A role's ARN, or a service such as `sns.amazonaws.com`. */
export interface Question {
  principal: string;
  action: string;
  resource: string;
  context?: Context;
}

const list = <T>(value: T | T[] | undefined): T[] =>
  value === undefined ? [] : ([value].flat() as T[]);

function like(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 's').test(text);
}

const same = (expected: string, given: string): boolean => String(expected) === given;

// ArnEquals takes wildcards just as ArnLike does.
const OPERATORS: Record<string, (expected: string, given: string) => boolean> = {
  StringEquals: same,
  Bool: same,
  StringLike: like,
  ArnEquals: like,
  ArnLike: like,
};

function holds(conditions: Json, context: Context): boolean {
  const lowered = new Map(
    Object.entries({ 'aws:SecureTransport': 'true', ...context }).map(([key, value]) => [
      key.toLowerCase(),
      value,
    ]),
  );
  return Object.entries<Json>(conditions ?? {}).every(([name, tests]) => {
    const operator = OPERATORS[name.replace(/^ForAllValues:/, '')];
    if (!operator) throw new Error(`The sandbox does not know the condition operator ${name}`);
    return Object.entries<Json>(tests).every(([key, expected]) => {
      const given = list(lowered.get(key.toLowerCase()));
      const matches = (value: string): boolean =>
        list<string>(expected).some((one) => operator(one, value));
      return name.startsWith('ForAllValues:') ? given.every(matches) : given.some(matches);
    });
  });
}

function applies(
  statement: Json,
  { principal, action, resource, context = {} }: Question,
): boolean {
  const unknown = Object.keys(statement).find((key) => key.startsWith('Not'));
  if (unknown) throw new Error(`The sandbox does not know the policy element ${unknown}`);
  const named =
    statement.Principal === '*'
      ? ['*']
      : [...list<string>(statement.Principal?.AWS), ...list<string>(statement.Principal?.Service)];
  return (
    (!statement.Principal || named.includes('*') || named.includes(principal)) &&
    list<string>(statement.Action).some((pattern) =>
      like(pattern.toLowerCase(), action.toLowerCase()),
    ) &&
    list<string>(statement.Resource).some((pattern) => like(pattern, resource)) &&
    holds(statement.Condition, context)
  );
}

/** Judges calls within one account: a role's policies and the resource's own, with a deny beating any allow. */
export class Iam {
  /** Every distinct question asked, with its verdict. */
  readonly asked = new Map<string, Question & { allowed: boolean }>();
  readonly #statements = new Map<string, Json[]>();

  constructor(resources: Resources) {
    const arnOf = (type: string, ref: string): string =>
      resources.all(type).find((one) => one.ref === ref || one.arn === ref)?.arn ?? ref;
    const attach = (arns: string[], statements: Json): void => {
      for (const arn of arns)
        this.#statements.set(arn, [...this.statementsOf(arn), ...list(statements)]);
    };
    for (const [policy, key, type] of [
      ['IAM::Policy', 'Roles', 'IAM::Role'],
      ['SQS::QueuePolicy', 'Queues', 'SQS::Queue'],
      ['SNS::TopicPolicy', 'Topics', 'SNS::Topic'],
    ] as const) {
      for (const { props } of resources.all(policy))
        attach(
          props[key].map((ref: string) => arnOf(type, ref)),
          props.PolicyDocument.Statement,
        );
    }
    for (const { arn, props } of resources.all('KMS::Key'))
      attach([arn], props.KeyPolicy.Statement);
    for (const { props } of resources.all('Lambda::Permission')) {
      const Resource = arnOf('Lambda::Function', props.FunctionName);
      const Condition = props.SourceArn && { ArnLike: { 'aws:SourceArn': props.SourceArn } };
      attach([Resource], {
        Effect: 'Allow',
        Principal: { Service: props.Principal },
        Action: props.Action,
        Resource,
        Condition,
      });
    }
  }

  /** The statements attached to a role or to a resource. */
  statementsOf(arn: string): Json[] {
    return this.#statements.get(arn) ?? [];
  }

  allows(question: Question): boolean {
    const key = JSON.stringify(question);
    const known = this.asked.get(key);
    if (known) return known.allowed;
    const statements = [
      ...this.statementsOf(question.principal),
      ...this.statementsOf(question.resource),
    ];
    const effects = statements
      .filter((statement) => applies(statement, question))
      .map(({ Effect }) => Effect);
    const allowed = effects.includes('Allow') && !effects.includes('Deny');
    // Recipients make most SES questions distinct, so the memory is bounded.
    if (this.asked.size < 5000) this.asked.set(key, { ...question, allowed });
    return allowed;
  }

  /** For one service acting on behalf of a resource, as when a rule writes to a queue. */
  allowsService(service: string, sourceArn: string, action: string, resource: string): boolean {
    return this.allows({
      principal: `${service}.amazonaws.com`,
      action,
      resource,
      context: { 'aws:SourceArn': sourceArn, 'aws:SourceAccount': ACCOUNT },
    });
  }
}
