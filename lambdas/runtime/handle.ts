import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { Context } from 'aws-lambda';
import { log } from './log.ts';

/** Makes a Lambda handler of `flow`. Its log lines carry the invocation's context. */
export function handle<Event, Result>(
  flow: (event: Event, context: Context) => Promise<Result>,
): MiddyfiedHandler<Event, Result> {
  // Middy's early timeout is off. It would answer while work still runs, and Lambda could freeze
  // that work and resume it after its lease has ended.
  return middy<Event, Result>(flow, { timeoutEarlyInMillis: 0 }).use(injectLambdaContext(log));
}
