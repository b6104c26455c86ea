import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { chunks, together } from '../../base/async.ts';
import { OWN_SOURCE } from '../../core/events/event.ts';
import type { Outcome } from '../../core/notification/outcomes.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { env, setting } from '../runtime/environment.ts';
import { logFault } from '../runtime/log.ts';
import { count, publishMetrics } from '../runtime/metrics.ts';
import { addWebhookCalls } from './webhooks.ts';

const events = new EventBridgeClient(CLIENT_CONFIG);

export interface Audience {
  bus: string;
  /** The names of the webhooks that hear outcomes. */
  hooks: string[];
}

export const audienceOfOutcomes = (): Audience => ({
  bus: env('BUS'),
  hooks: setting<string[]>('HOOKS'),
});

/** Each step can be repeated, and an outcome is owed until all have been taken. Gives those for which one failed. */
export async function publishOutcomes(
  ledger: Ledger,
  { bus, hooks }: Audience,
  outcomes: Outcome[],
): Promise<Outcome[]> {
  if (outcomes.length === 0) return [];
  const steps = [
    putOnBus(bus, outcomes),
    addWebhookCalls(ledger, hooks, outcomes),
    ledger.campaignCounts.countUnsubscribes(outcomes),
  ];
  const failed = new Set((await together(steps)).flat());
  const published = outcomes.filter((outcome) => !failed.has(outcome));
  for (const name of published.flatMap(({ metrics }) => metrics)) count(name);
  publishMetrics();
  for (const some of chunks(published, 40)) {
    // One that stays owed is published again by sweep, under the same id.
    const marks = some.map(({ id }) => ledger.outcomes.markPublished(id));
    await together(marks).catch((error: unknown) =>
      logFault('An outcome could not be marked as published', error),
    );
  }
  return [...failed];
}

/** Gives those that the bus did not take. */
async function putOnBus(bus: string, outcomes: Outcome[]): Promise<Outcome[]> {
  const refused = chunks(outcomes, 10).map(async (batch) => {
    const Entries = batch.map(({ id, type, detail }) => ({
      EventBusName: bus,
      Source: OWN_SOURCE,
      DetailType: type,
      Detail: JSON.stringify({ event_id: id, ...detail }),
    }));
    const command = new PutEventsCommand({ Entries });
    const reply = await events
      .send(command)
      .catch((error: unknown) => logFault('Outcomes could not be published', error));
    // A 200 can still list entries as failed.
    return batch.filter((_, index) => !reply?.Entries?.[index]?.EventId);
  });
  return (await together(refused)).flat();
}
