// How a queue's message comes back after its work has failed.
import { MINUTE } from '../../base/time.ts';

/**
 * While a service is down, each message is tried at least this often, so that work starts again
 * soon after it is back.
 */
export const LONGEST_ABSENCE = MINUTE;

/** The most that SQS allows. At one a minute, a message outlasts an outage of 16 hours. */
export const MOST_RECEIVES = 1000;
