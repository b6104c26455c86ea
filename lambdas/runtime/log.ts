import { Logger } from '@aws-lambda-powertools/logger';

export const log = new Logger({ serviceName: 'postroom' });

const STACK_FRAME = /^ +at .*:\d+:\d+\)?$/;
const FRAMES_LOGGED = 4;

/**
 * Logs an error's name and place. Its message is left out, because services quote addresses and
 * data in theirs.
 */
export function logFault(message: string, error: unknown, ids: Record<string, string> = {}): void {
  const { name, code, stack = '' } = error as NodeJS.ErrnoException;
  const frames = stack.split('\n').filter((line) => STACK_FRAME.test(line));
  const at = frames.slice(0, FRAMES_LOGGED).map((frame) => frame.trim());
  log.error(message, { ...ids, fault: name, code, at });
}
