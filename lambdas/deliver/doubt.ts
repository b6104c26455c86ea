// For a notification with an attempt in doubt. core/sending/doubt.ts has the rule.

import { together } from '../../base/async.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { Notification } from '../../core/notification/model.ts';
import { waitingUntil } from '../../core/notification/transitions.ts';
import type { Facts } from '../../core/policy/facts.ts';
import { doubtsOf, lastCalledAt, needsWitness } from '../../core/sending/doubt.ts';
import { RECEIPT_DUE } from '../../core/sending/health.ts';
import { log } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import type { DeliveryContext, StepResult } from './context.ts';
import { save } from './decisions.ts';
import { probeFor } from './probe.ts';
import type { Delivery } from './read.ts';

type DoubtFacts = Pick<Facts, 'canBeWitnessed' | 'witness' | 'backlog'>;

export async function readDoubtFacts(
  context: DeliveryContext,
  notification: Notification,
): Promise<DoubtFacts> {
  const attempt = doubtsOf(notification).at(-1);
  if (!attempt || !providerSpec(attempt.provider).receipts) return {};
  const { provider } = attempt;
  const call = { lane: notification.class, provider, sentAt: lastCalledAt(attempt) };
  const isWitnessNeeded = needsWitness(notification.class, provider);
  const [witness, backlog] = await together([
    isWitnessNeeded ? context.ledger.lanes.witnessAfter(call) : undefined,
    context.batch.backlogOf(provider),
  ]);
  // A provider that has left the stack will accept nothing more.
  const mayHaveWitness = witness !== undefined || context.adapters.has(provider);
  return { canBeWitnessed: isWitnessNeeded && mayHaveWitness, witness, backlog };
}

export async function waitInDoubt(
  context: DeliveryContext,
  delivery: Delivery,
  until: number,
): Promise<StepResult> {
  reportSilence(delivery);
  await seekWitness(context, delivery);
  return save(context, delivery.version, waitingUntil(delivery.notification, until));
}

/** Raises the alarm while there is time to mend the feed, before bulk mail is given up. */
function reportSilence({ notification, witness, now }: Delivery): void {
  if (!witness || witness.receivedAt !== undefined || now < witness.sentAt + RECEIPT_DUE) return;
  count('ReceiptsSilent');
  log.warn('A witness has had no receipt', {
    notification_id: notification.id,
    provider: doubtsOf(notification).at(-1)?.provider,
  });
}

/** If nothing can serve as the attempt's witness yet, a probe is sent to be one. */
async function seekWitness(context: DeliveryContext, delivery: Delivery): Promise<void> {
  const { notification, type, canBeWitnessed, witness } = delivery;
  const attempt = doubtsOf(notification).at(-1);
  if (!attempt || !type || !canBeWitnessed || witness) return;
  const probe = probeFor(context, attempt.provider, notification, type);
  if (!probe) return;
  await context.batch.monitorOf(attempt.provider)?.sendProbe(probe, lastCalledAt(attempt));
}
