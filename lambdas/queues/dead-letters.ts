import type { DeadLetterSettings } from '../../core/stack/dead-letters.ts';
import { setting } from '../runtime/environment.ts';
import { Queue } from './queue.ts';

export type DeadLetterQueues = Map<string, { queue: Queue; to?: Queue }>;

export function deadLetterQueues(): DeadLetterQueues {
  const { like, queues } = setting<DeadLetterSettings>('DEAD_LETTERS');
  const open = (name: string): Queue => new Queue(new URL(name, like).href);
  return new Map(
    Object.entries(queues).map(([name, [from, to]]) => [
      name,
      { queue: open(from), to: to ? open(to) : undefined },
    ]),
  );
}
