/** Whole URLs would not fit in a function's environment, so queues are named, and `like` is the URL of any one. */
export interface DeadLetterSettings {
  like: string;
  /** Each dead-letter queue and, if its messages can be worked on again, the queue that they go back to. */
  queues: Record<string, [from: string, to?: string]>;
}

/** Holds the events that intake refused. The other queues hold messages that kept failing. */
export const REJECTED = 'rejected';
