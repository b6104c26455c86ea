import { CLASSES, type Class } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import { env, setting } from '../runtime/environment.ts';
import { Queue } from './queue.ts';

/** A stack with no webhooks has no lane for them. Any that are left from before go where they will be closed. */
export function laneQueues(): Record<Lane, Queue> {
  const entries = CLASSES.map((klass) => [
    klass,
    new Queue(env(`${klass.toUpperCase()}_LANE_QUEUE`)),
  ]);
  const queues = Object.fromEntries(entries) as Record<Class, Queue>;
  const webhooks = setting<string | undefined>('WEBHOOK_LANE_QUEUE');
  return { ...queues, webhook: webhooks ? new Queue(webhooks) : queues.transactional };
}
