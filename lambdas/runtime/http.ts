import { STATUS_CODES } from 'node:http';
import type { MiddlewareObj } from '@middy/core';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import type { Problem } from '../../base/problem.ts';
import type { Operation } from '../../core/api/operation.ts';
import type { IdWith, Operations } from '../../core/api/operations.ts';
import { log, logFault } from './log.ts';

export type Request = APIGatewayProxyEventV2;
export type Reply = APIGatewayProxyStructuredResultV2;

export const rawBody = (request: Request): Buffer =>
  Buffer.from(request.body ?? '', request.isBase64Encoded ? 'base64' : 'utf8');

export const json = (statusCode: number, body: unknown, type = 'application/json'): Reply => ({
  statusCode,
  headers: { 'content-type': type, 'cache-control': 'no-store' },
  body: JSON.stringify(body),
});

/** A problem as a reply, in the form of RFC 9457. */
export function refuse(problem: Problem): Reply {
  const body = { type: 'about:blank', title: STATUS_CODES[problem.status], ...problem };
  return json(problem.status, body, 'application/problem+json');
}

/** What an operation's function gives in place of its reply. */
export class Refusal {
  readonly problem: Problem;

  constructor(problem: Problem) {
    this.problem = problem;
  }
}

export const notFound = (what: string): Refusal =>
  new Refusal({ status: 404, code: 'not_found', detail: `There is no such ${what}` });

export const conflict = (detail: string): Refusal =>
  new Refusal({ status: 409, code: 'conflict', detail });

/**
 * Logs refusals, and answers a fault with 503, which SNS and webhook senders retry. It logs the
 * route and never the path, which may hold an address.
 */
export const replies: MiddlewareObj<Request, Reply> = {
  after({ event, response }): void {
    const status = response?.statusCode;
    if (Number(status) >= 400) log.info('A request was refused', { route: event.routeKey, status });
  },
  onError(request): void {
    logFault('A request failed', request.error, { route: request.event.routeKey });
    request.response = refuse({
      status: 503,
      code: 'unavailable',
      detail: 'The request could not be completed. It is safe to send it again',
    });
  },
};

/** For operations whose function reads the raw request, each with a route of its own. */
export type ByRoute<Auth extends Operation['auth'], Value> = Record<
  Operations[IdWith<Auth>]['route'],
  Value
>;
