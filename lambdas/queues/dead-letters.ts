import type { DeadLetterSettings } from '../../core/stack/dead-letters.ts';
import { jsonEnv } from '../runtime/environment.ts';
import { Queue } from './queue.ts';

/** By name, each dead-letter queue and, if it can be redriven, the queue `to` which that goes. */
export type DeadLetterQueues = Map<string, { queue: Queue; to?: Queue }>;

export function deadLetterQueues(): DeadLetterQueues {
  const settings = jsonEnv<DeadLetterSettings>('DEAD_LETTERS');
  const open = (queueName: string): Queue =>
    new Queue(new URL(queueName, settings.anyQueueUrl).href);
  const queues: DeadLetterQueues = new Map();
  for (const [name, [from, to]] of Object.entries(settings.queues)) {
    queues.set(name, { queue: open(from), to: to ? open(to) : undefined });
  }
  return queues;
}
