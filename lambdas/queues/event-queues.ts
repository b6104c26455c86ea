import type { Track } from '../../core/notification/classes.ts';
import { env } from '../runtime/environment.ts';
import { Queue } from './queue.ts';

export const eventQueues = (): Record<Track, Queue> => ({
  security: new Queue(env('SECURITY_EVENTS_QUEUE')),
  standard: new Queue(env('EVENTS_QUEUE')),
});
