import type { Class } from '../contract/classes.ts';
import type { Lane } from '../contract/lanes.ts';
import type { DueView } from '../ledger/due.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Audience } from '../outcomes/publish.ts';
import type { DeadLetterQueues } from '../runtime/dead-letters.ts';
import type { Queue } from '../runtime/queue.ts';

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
