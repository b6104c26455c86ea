// Step 4: picks a provider, and waits until the message may go to it.

import { providerSpec } from '../../channels/specs.ts';
import type { Decision } from '../../core/notification/model.ts';
import { failedOver } from '../../core/notification/transitions.ts';
import { retrySteps } from '../../core/policy/rules/retries.ts';
import { doubtsOf } from '../../core/sending/doubt.ts';
import { mayFailOver, repeatableAttempt, routeFor } from '../../core/sending/route.ts';
import { waitOut } from '../../core/sending/waits.ts';
import { count } from '../runtime/metrics.ts';
import type { DeliveryContext } from './context.ts';
import type { Unavailable } from './pacer.ts';
import { probeFor } from './probe.ts';
import type { AllowedDelivery, Delivery } from './read.ts';
import { moment, timeDelay } from './waiting.ts';

/** Permission to call a provider now. */
export interface Turn {
  kind: 'turn';
  provider: string;
  /** Another provider can be tried if this one fails. */
  hasSpare: boolean;
  /** A `failed_over` for each provider before it that could not take the message. */
  passedOver: Decision[];
}

/** No provider can be called now. The last decision says what happens instead. */
interface Refused {
  kind: 'refused';
  decisions: Decision[];
}

export async function waitForTurn(
  context: DeliveryContext,
  delivery: AllowedDelivery,
): Promise<Turn | Refused> {
  const { notification, now } = delivery;
  const route = routeFor(providersFor(context, delivery), notification, now);
  const passedOver: Decision[] = [];
  for (const provider of route) {
    const hasSpare = provider !== route.at(-1);
    const unavailable = await waitForTurnAt(context, delivery, provider);
    if (!unavailable) return { kind: 'turn', provider, hasSpare, passedOver };

    const { obstacle, detail } = unavailable;
    const failsOver =
      hasSpare && mayFailOver({ kind: 'retry', code: detail, obstacle }, notification.class);
    if (!failsOver) {
      timeDelay(notification);
      const wait = waitOut(obstacle, detail, notification.class, moment());
      return { kind: 'refused', decisions: [...passedOver, wait] };
    }
    passedOver.push(failedOver(provider, detail));
  }
  return {
    kind: 'refused',
    decisions: [{ verdict: 'failed', reason: 'type_removed', detail: 'no_provider' }],
  };
}

function providersFor({ adapters }: DeliveryContext, { notification, device }: Delivery): string[] {
  const canServe = (name: string): boolean =>
    device ? name === device.kind : providerSpec(name).channel === notification.channel;
  return [...adapters.keys()].filter(canServe);
}

/** Returns when the provider may be called, or with the reason why it may not. */
async function waitForTurnAt(
  context: DeliveryContext,
  delivery: AllowedDelivery,
  provider: string,
): Promise<Unavailable | undefined> {
  if (context.hasTurnAt === provider) return undefined;

  const monitor = context.batch.monitorOf(provider, delivery.device);
  const probe = probeFor(context, provider, delivery.notification, delivery.type);
  if (monitor && !(await monitor.admits(probe, needsAnswerSince(delivery, provider)))) {
    count('SendingPaused');
    return { obstacle: 'provider_paused', detail: 'LaneFailing' };
  }

  const unavailable = await context.batch.pacerOf(provider)?.awaitTurn();
  if (!unavailable) context.hasTurnAt = provider;
  return unavailable;
}

/**
 * A provider that accepts and never answers must not get copy after copy. So what it has left in
 * doubt goes to it again only once it has answered another call since the time that this gives.
 */
function needsAnswerSince(
  { notification, type }: AllowedDelivery,
  provider: string,
): number | undefined {
  const dropsRepeats = repeatableAttempt(notification, Date.now())?.provider === provider;
  if (dropsRepeats) return undefined;
  const doubts = doubtsOf(notification).filter((doubt) => doubt.provider === provider);
  // With no sink to probe, there may be no other call. The message then has its retry steps first.
  const hasStepsLeft = doubts.length <= retrySteps(type, notification.channel).length;
  if (!providerSpec(provider).sink && hasStepsLeft) return undefined;
  return doubts.at(-1)?.at;
}
