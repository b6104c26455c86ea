import { CLASSES, type Class } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import { env, jsonEnv } from '../runtime/environment.ts';
import { Queue } from './queue.ts';

export function laneQueues(): Record<Lane, Queue> {
  const open = (klass: Class): Queue => new Queue(env(`${klass.toUpperCase()}_LANE_QUEUE`));
  const entries = CLASSES.map((klass) => [klass, open(klass)]);
  const byClass = Object.fromEntries(entries) as Record<Class, Queue>;

  // A stack with no webhooks has no lane for them. Any that an earlier deployment left go to the
  // transactional lane, where they will be closed.
  const webhookUrl = jsonEnv<string | undefined>('WEBHOOK_LANE_QUEUE');
  return { ...byClass, webhook: webhookUrl ? new Queue(webhookUrl) : byClass.transactional };
}
