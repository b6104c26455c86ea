import { Logger } from '@aws-lambda-powertools/logger';

export const log = new Logger({ serviceName: 'postroom' });

/** Logs an error's name and place. Its message is left out, because services quote addresses and data in theirs. */
export function logFault(message: string, error: unknown, ids: Record<string, string> = {}): void {
  const { name, code, stack = '' } = error as NodeJS.ErrnoException;
  const frames = stack.split('\n').filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line));
  log.error(message, {
    ...ids,
    fault: name,
    code,
    at: frames.slice(0, 4).map((frame) => frame.trim()),
  });
}
