import type { Cloud } from '../../sandbox/cloud.ts';
import type { Json } from '../../sandbox/template.ts';
import type { Backend } from './backend.ts';
import { type Observations, PRIVATE } from './record.ts';

const TAG = /ntf_[0-9a-f]{32}-[0-9a-f]{12}|probe-[a-z]+-\d+(-[a-z]+)?/;

/** Watches SES, the receipts and the logs. Call it once the weather is set. */
export function observe(cloud: Cloud): Observations {
  const run: Observations = {
    submissions: [],
    calls: [],
    receipts: new Map(),
    answers: [],
    heard: new Map(),
    suppressions: new Map(),
    outcomes: [],
    unsentAlarmed: 0,
    events: new Map(),
    leaks: [],
    deadLetters: 0,
    defects: [],
  };
  const { clock } = cloud.world;

  const hear = (report: string): void => {
    const tag = TAG.exec(report)?.[0];
    if (tag && !run.heard.has(tag)) run.heard.set(tag, clock.now);
  };
  cloud.providers.onReport = (_, body): void => hear(body);
  cloud.events.onEvent = (event): void => {
    if (event.source === 'postroom')
      run.outcomes.push({ type: event['detail-type'], detail: event.detail });
  };

  cloud.endpoint.onCall = (
    { caller, service, operation, input }: Json,
    { before, after },
    reply,
  ): void => {
    if (!operation.startsWith('Send') || service === 'sqs') return;
    const heard = before ?? after ?? reply;
    const status = typeof heard === 'object' ? heard.status : undefined;
    const tag =
      reply && reply.status < 300
        ? TAG.exec(`${input.body ?? JSON.stringify(input)}`)?.[0]
        : undefined;
    const lane = /Lane(\w+)Deliver/.exec(caller)?.[1] ?? '';
    if (tag || Number(status) < 500)
      run.answers.push({ at: clock.now, provider: service, lane, tag });
    if (operation !== 'SendEmail') return;
    const [id, attempt = '?'] = input.EmailTags?.at(-1).Value.split('-') ?? [];
    const row = cloud.dynamodb.tables[0]?.get({ pk: { S: id }, sk: { S: 'notification' } });
    run.calls.push({
      at: clock.now,
      subject: input.Content.Simple.Subject.Data,
      text: input.Content.Simple.Body.Text.Data,
      notification: id,
      to: input.Destination.ToAddresses[0],
      configurationSet: input.ConfigurationSetName,
      messageId: reply?.status === 200 ? JSON.parse(reply.body).MessageId : undefined,
      refused: heard === 'refuse' || (Number(status) >= 400 && Number(status) < 500),
      inLedger: JSON.stringify(row ?? {}).includes(attempt),
    });
  };

  const publish = cloud.sns.publishFrom.bind(cloud.sns);
  cloud.sns.publishFrom = (service, source, topic, message): void => {
    const { eventType, mail } = JSON.parse(message);
    if (mail)
      run.receipts.set(mail.messageId, [
        ...(run.receipts.get(mail.messageId) ?? []),
        { type: eventType, at: clock.now },
      ]);
    hear(message);
    publish(service, source, topic, message);
  };

  const log = cloud.cloudwatch.log.bind(cloud.cloudwatch);
  cloud.cloudwatch.log = (from, line): void => {
    if (line.includes(PRIVATE)) run.leaks.push(`${from} logged an address or data`);
    run.unsentAlarmed += Number(/"Unsent":(\d+)/.exec(line)?.[1] ?? 0);
    log(from, line);
  };
  return run;
}

const LONGEST_DRAIN_HOURS = 30;

/**
 * Lets time pass until nothing is queued and nothing is open, or until it is clear that something
 * never will close.
 */
export async function drain(cloud: Cloud, run: Observations): Promise<void> {
  const held = (name: RegExp): number => cloud.sqs.countMessages(name);
  const busy = (): boolean =>
    held(/Queue/) > 0 ||
    cloud.dynamodb.tables.some(({ items }) => items.values().some((item) => item.dueKey));
  for (let steps = 0; steps < LONGEST_DRAIN_HOURS * 6 && (steps < 4 || busy()); steps++)
    await cloud.world.clock.advance(600_000);
  // The last mail's receipts.
  await cloud.world.clock.advance(900_000);
  // Relay's say only which stream records it gave up on, and that loses nothing.
  run.deadLetters = held(/DeadLetters/) - held(/RelayDeadLetters/);
  run.defects = [...cloud.defects];
}

export async function collectEvidence(
  cloud: Cloud,
  backend: Backend,
  run: Observations,
): Promise<void> {
  for (const eventId of new Set(run.submissions.map((submission) => submission.eventId))) {
    const { status, body } = await cloud.world.clock.until(
      backend.request('GET', `/v1/events/${eventId}`),
    );
    if (body.includes(PRIVATE))
      run.leaks.push(`the evidence for ${eventId} holds an address or data`);
    if (status === 200) run.events.set(eventId, JSON.parse(body));
  }
}
