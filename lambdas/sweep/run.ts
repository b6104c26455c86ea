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
  /** The standard track's, which takes the hints of fan-outs. */
  events: Queue;
  deadLetters: DeadLetterQueues;
  /** The classes whose mail can go by a provider other than SES. */
  beyondSes: Class[];
  /** The part of the account's SES rate that this deployment may use. */
  rateShare: number;
}

/** One run of the function. */
export interface Run extends SweepNeeds {
  due: DueView;
  /** When to stop taking on more work. */
  stopAt: number;
  /** Waits for `work`. A failure is logged and not thrown, so that the run goes on. */
  step(name: string, work: Promise<void>): Promise<void>;
}
