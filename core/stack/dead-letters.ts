/** Whole URLs would not fit in a function's environment, so the queues are given by name. */
export interface DeadLetterSettings {
  /** The URL of any one queue, from which those of the others are made. */
  anyQueueUrl: string;
  /** Each dead-letter queue and, if its messages can be worked on again, where they go back to. */
  queues: Record<string, [from: string, to?: string]>;
}

/** Holds the events that intake refused. The other queues hold messages that kept failing. */
export const REJECTED = 'rejected';
