import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { Context } from 'aws-lambda';
import { log } from './log.ts';

/** Middy's early timeout is off: it would answer while work still runs, and Lambda could resume that work after its lease. */
export const handle = <Event, Result>(
  flow: (event: Event, context: Context) => Promise<Result>,
): MiddyfiedHandler<Event, Result> =>
  middy<Event, Result>(flow, { timeoutEarlyInMillis: 0 }).use(injectLambdaContext(log));
