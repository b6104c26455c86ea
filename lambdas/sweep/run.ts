import type { Class } from '../../core/notification/classes.ts';
import type { Lane } from '../../core/notification/lanes.ts';
import type { DueView, Ledger } from '../ledger/ledger.ts';
import type { Audience } from '../outcomes/publish.ts';
import type { DeadLetterQueues } from '../queues/dead-letters.ts';
import type { Queue } from '../queues/queue.ts';

export interface SweepNeeds {
  ledger: Ledger;
  audience: Audience;
  queues: Record<Lane, Queue>;
  deadLetters: DeadLetterQueues;
  /** The classes whose mail has another provider. */
  beyondSes: Class[];
  rateShare: number;
}

/** One run of the function. */
export interface Run extends SweepNeeds {
  due: DueView;
  stopAt: number;
  /** Logs a failure and goes on. */
  step(name: string, work: Promise<void>): Promise<void>;
}
