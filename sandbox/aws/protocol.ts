import type { Json } from '../template.ts';

export interface HttpRequest {
  method: string;
  /** With the query string. */
  path: string;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  body: Buffer;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export class AwsError extends Error {
  readonly code: string;
  readonly status: number;
  readonly fields: object;

  constructor(code: string, message: string, status = 400, fields: object = {}) {
    super(message);
    this.code = code;
    this.status = status;
    this.fields = fields;
  }
}

/** A request that AWS documents as wrong. From a function, it is a fault in the stack. */
export class Invalid extends AwsError {}

/** An operation's result that is not JSON. */
export class RawReply {
  readonly reply: HttpReply & { bytes: Buffer };

  constructor(headers: Record<string, string>, bytes: Buffer) {
    this.reply = { status: 200, headers, body: '', bytes };
  }
}

/** Throws unless the caller may do this. */
export type Authorize = (
  action: string,
  resource: string,
  context?: Record<string, string | string[]>,
) => void;

export type Operations = Record<string, (input: Json, authorize: Authorize) => object>;

export interface AwsRequest {
  service: string;
  operation: string;
  input: Json;
}

const TARGETS: Record<string, string> = {
  DynamoDB_20120810: 'dynamodb',
  AmazonSQS: 'sqs',
  GraniteServiceVersion20100801: 'cloudwatch',
  AWSEvents: 'events',
  secretsmanager: 'secretsmanager',
  PinpointSMSVoiceV2: 'sms',
};

const SES_ROUTES: [RegExp, string][] = [
  [/^POST \/v2\/email\/outbound-emails$/, 'SendEmail'],
  [/^GET \/v2\/email\/account$/, 'GetAccount'],
  [/^DELETE \/v2\/email\/suppression\/addresses\/(.+)$/, 'DeleteSuppressedDestination'],
];

const LAMBDA_SETTINGS = '/2016-08-19/account-settings';

export const isAwsRequest = ({ path, headers }: HttpRequest): boolean =>
  headers['x-amz-target'] !== undefined ||
  path.startsWith('/v2/email/') ||
  path === LAMBDA_SETTINGS;

export function readAwsRequest({ method, path, headers, body }: HttpRequest): AwsRequest {
  const [target = '', operation] = headers['x-amz-target']?.split('.') ?? [];
  if (operation) return { service: TARGETS[target] ?? target, operation, input: readJson(body) };
  const [route, query] = path.split('?');
  if (`${method} ${route}` === 'GET /v2/email/suppression/addresses')
    return {
      service: 'ses',
      operation: 'ListSuppressedDestinations',
      input: Object.fromEntries(new URLSearchParams(query)),
    };
  if (`${method} ${route}` === `GET ${LAMBDA_SETTINGS}`)
    return { service: 'lambda', operation: 'GetAccountSettings', input: {} };
  const [, identity] = /^GET \/v2\/email\/identities\/([^/]+)$/.exec(`${method} ${route}`) ?? [];
  if (identity)
    return {
      service: 'ses',
      operation: 'GetEmailIdentity',
      input: { EmailIdentity: decodeURIComponent(identity) },
    };
  const [, Bucket, key] =
    /^GET \/([^/]+)\/([^?]+)\?x-id=GetObject$/.exec(`${method} ${path}`) ?? [];
  if (key)
    return {
      service: 's3',
      operation: 'GetObject',
      input: { Bucket, Key: decodeURIComponent(key) },
    };
  for (const [pattern, name] of SES_ROUTES) {
    const match = pattern.exec(`${method} ${path}`);
    if (match)
      return {
        service: 'ses',
        operation: name,
        input: match[1] ? { EmailAddress: decodeURIComponent(match[1]) } : readJson(body),
      };
  }
  return { service: 'ses', operation: `${method} ${path}`, input: {} };
}

function readJson(body: Buffer): Json {
  try {
    return Object(JSON.parse(body.toString() || '{}'));
  } catch {
    throw new Invalid('SerializationException', 'The request body is not JSON');
  }
}

export const jsonReply = (
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): HttpReply => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(body),
});

export const errorReply = ({
  status,
  code,
  message,
  fields,
}: {
  status: number;
  code: string;
  message?: string;
  fields?: object;
}): HttpReply =>
  fields && 'xml' in fields
    ? {
        status,
        headers: { 'content-type': 'application/xml' },
        body: `<Error><Code>${code}</Code><Message>${message}</Message></Error>`,
      }
    : jsonReply(
        status,
        { __type: code, message: message ?? code, ...fields },
        { 'x-amzn-errortype': code },
      );
