import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { chunks, together } from '../../base/async.ts';
import { OWN_SOURCE } from '../../core/events/event.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { env, jsonEnv } from '../runtime/environment.ts';
import { logFault } from '../runtime/log.ts';
import { count, publishMetrics } from '../runtime/metrics.ts';
import { addWebhookCalls } from './webhooks.ts';

const events = new EventBridgeClient(CLIENT_CONFIG);

/** The most that PutEvents takes. */
const EVENTS_PER_CALL = 10;
const MARKS_AT_ONCE = 40;

/** Who is told of outcomes. */
export interface Audience {
  bus: string;
  /** The names of the webhooks that hear outcomes. */
  hooks: string[];
}

export const audienceOfOutcomes = (): Audience => ({
  bus: env('BUS'),
  hooks: jsonEnv<string[]>('HOOKS'),
});

/**
 * Gives the outcomes that could not be published. Each stays owed in the ledger until all three
 * steps have been taken for it, and each step can be repeated.
 */
export async function publishOutcomes(
  ledger: Ledger,
  { bus, hooks }: Audience,
  outcomes: Outcome[],
): Promise<Outcome[]> {
  if (outcomes.length === 0) return [];
  const failedByStep = await together([
    putOnBus(bus, outcomes),
    addWebhookCalls(ledger, hooks, outcomes),
    ledger.campaignCounts.countUnsubscribes(outcomes),
  ]);
  const failed = new Set(failedByStep.flat());
  const published = outcomes.filter((outcome) => !failed.has(outcome));

  // The counts are written before the marks, since an outcome that is marked is not seen again.
  for (const name of published.flatMap(({ metrics }) => metrics)) count(name);
  publishMetrics();
  await markPublished(ledger, published);
  return [...failed];
}

/** Gives those that the bus did not take. */
async function putOnBus(bus: string, outcomes: Outcome[]): Promise<Outcome[]> {
  const batches = chunks(outcomes, EVENTS_PER_CALL);
  const refused = await together(batches.map((batch) => putBatch(bus, batch)));
  return refused.flat();
}

async function putBatch(bus: string, batch: Outcome[]): Promise<Outcome[]> {
  const Entries = batch.map(({ id, type, detail }) => ({
    EventBusName: bus,
    Source: OWN_SOURCE,
    DetailType: type,
    Detail: JSON.stringify({ event_id: id, ...detail }),
  }));
  try {
    const reply = await events.send(new PutEventsCommand({ Entries }));
    // A 200 can still list entries as failed.
    return batch.filter((_, index) => !reply.Entries?.[index]?.EventId);
  } catch (error) {
    logFault('Outcomes could not be published', error);
    return batch;
  }
}

async function markPublished(ledger: Ledger, outcomes: Outcome[]): Promise<void> {
  for (const batch of chunks(outcomes, MARKS_AT_ONCE)) {
    const marks = batch.map(({ id }) => ledger.outcomes.markPublished(id));
    // One that stays owed is published again by sweep, under the same id.
    await together(marks).catch((error: unknown) =>
      logFault('An outcome could not be marked as published', error),
    );
  }
}
