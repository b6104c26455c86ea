import { ACCOUNT, type Json, type Resources } from '../template.ts';

export type Context = Record<string, string | string[]>;

export interface Question {
  /** A role's ARN, or a service such as `sns.amazonaws.com`. */
  principal: string;
  action: string;
  resource: string;
  context?: Context;
}

/** Recipients make most SES questions distinct, so only this many verdicts are remembered. */
const MOST_REMEMBERED = 5000;

/** Each type of policy, with the property that lists what it is attached to. */
const POLICY_TYPES = [
  { type: 'IAM::Policy', property: 'Roles', targetType: 'IAM::Role' },
  { type: 'SQS::QueuePolicy', property: 'Queues', targetType: 'SQS::Queue' },
  { type: 'SNS::TopicPolicy', property: 'Topics', targetType: 'SNS::Topic' },
];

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

function conditionsHold(conditions: Json, context: Context): boolean {
  const entries = Object.entries({ 'aws:SecureTransport': 'true', ...context });
  const byLowerCaseKey = new Map(entries.map(([key, value]) => [key.toLowerCase(), value]));
  for (const [name, tests] of Object.entries<Json>(conditions ?? {})) {
    const operator = OPERATORS[name.replace(/^ForAllValues:/, '')];
    if (!operator) throw new Error(`The sandbox does not know the condition operator ${name}`);
    for (const [key, expected] of Object.entries<Json>(tests)) {
      const given = list(byLowerCaseKey.get(key.toLowerCase()));
      const matches = (value: string): boolean =>
        list<string>(expected).some((one) => operator(one, value));
      const holds = name.startsWith('ForAllValues:') ? given.every(matches) : given.some(matches);
      if (!holds) return false;
    }
  }
  return true;
}

function coversPrincipal({ Principal }: Json, principal: string): boolean {
  if (!Principal || Principal === '*') return true;
  const named = [...list<string>(Principal.AWS), ...list<string>(Principal.Service)];
  return named.includes('*') || named.includes(principal);
}

const coversAction = ({ Action }: Json, action: string): boolean =>
  list<string>(Action).some((pattern) => like(pattern.toLowerCase(), action.toLowerCase()));

const coversResource = ({ Resource }: Json, resource: string): boolean =>
  list<string>(Resource).some((pattern) => like(pattern, resource));

function applies(statement: Json, question: Question): boolean {
  const unknown = Object.keys(statement).find((key) => key.startsWith('Not'));
  if (unknown) throw new Error(`The sandbox does not know the policy element ${unknown}`);
  return (
    coversPrincipal(statement, question.principal) &&
    coversAction(statement, question.action) &&
    coversResource(statement, question.resource) &&
    conditionsHold(statement.Condition, question.context ?? {})
  );
}

/**
 * Judges calls within one account: a role's policies and the resource's own, with a deny beating
 * any allow.
 */
export class Iam {
  /** Every distinct question asked, with its verdict. */
  readonly asked = new Map<string, Question & { allowed: boolean }>();
  readonly #statements = new Map<string, Json[]>();

  constructor(resources: Resources) {
    const arnOf = (type: string, ref: string): string =>
      resources.all(type).find((one) => one.ref === ref || one.arn === ref)?.arn ?? ref;
    for (const { type, property, targetType } of POLICY_TYPES) {
      for (const { props } of resources.all(type)) {
        for (const ref of props[property]) {
          this.#attach(arnOf(targetType, ref), props.PolicyDocument.Statement);
        }
      }
    }
    for (const { arn, props } of resources.all('KMS::Key')) {
      this.#attach(arn, props.KeyPolicy.Statement);
    }
    for (const { props } of resources.all('Lambda::Permission')) {
      const Resource = arnOf('Lambda::Function', props.FunctionName);
      const Condition = props.SourceArn && { ArnLike: { 'aws:SourceArn': props.SourceArn } };
      this.#attach(Resource, {
        Effect: 'Allow',
        Principal: { Service: props.Principal },
        Action: props.Action,
        Resource,
        Condition,
      });
    }
  }

  #attach(arn: string, statements: Json): void {
    this.#statements.set(arn, [...this.statementsOf(arn), ...list(statements)]);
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
    if (this.asked.size < MOST_REMEMBERED) this.asked.set(key, { ...question, allowed });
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
