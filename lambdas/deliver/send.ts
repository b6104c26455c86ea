import { passingFault } from '../../base/fault.ts';
import type { Call, Message } from '../../channels/adapter.ts';
import { CALL_DEADLINE } from '../../channels/adapter.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { Decision, Notification } from '../../core/notification/model.ts';
import { failedOver, withDecision } from '../../core/notification/transitions.ts';
import type { Device } from '../../core/people/device.ts';
import type { Go } from '../../core/policy/decide.ts';
import { doubtsOf } from '../../core/sending/doubt.ts';
import { mayFailOver, repeatable, routeFor } from '../../core/sending/route.ts';
import { waitOut } from '../../core/sending/waits.ts';
import { logFault } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import { attempt, FACTS_LAST, timeDelay } from './attempt.ts';
import { compose } from './compose.ts';
import type { Known } from './facts.ts';
import type { Candidate } from './monitor.ts';
import type { Refusal } from './pacer.ts';
import { probeFor } from './probe.ts';
import { LOOK_AGAIN, moment, type Step, settle, type Work } from './work.ts';

/** Finds the first provider that can take the message now, and makes the attempt there. */
export async function send(work: Work, known: Known, go: Go): Promise<Step> {
  const { facts, stored } = known;
  const decisions = [...go.decisions];
  const stop = (decision: Decision): Promise<Step> => {
    const passedOver = decisions.filter(({ provider }) => provider);
    const ruled = [...passedOver, decision].reduce(
      (next, one) => withDecision(next, one, Date.now()),
      facts.notification,
    );
    return settle(work, stored, ruled);
  };
  const message = await compose(work, known, go);
  if (typeof message === 'string')
    return stop({ verdict: 'failed', reason: 'render_error', detail: message });

  const serves = (name: string): boolean =>
    facts.device ? name === facts.device.kind : providerSpec(name).channel === stored.channel;
  const route = routeFor([...work.providers.keys()].filter(serves), facts.notification, facts.now);
  for (const [index, provider] of route.entries()) {
    const hasSpare = index < route.length - 1;
    const candidate = candidateFor(work, provider, facts.notification, go);
    const call = await approach(work, provider, message, candidate);
    if (typeof call === 'function') {
      if (work.timeLeft() < CALL_DEADLINE + FACTS_LAST) throw passingFault('TooLittleTimeLeft');
      const stale = Date.now() - facts.now > FACTS_LAST / 2;
      return stale
        ? LOOK_AGAIN
        : attempt(
            work,
            known,
            { ...go, decisions },
            { provider, call, hasSpare, probe: candidate.probe },
          );
    }
    const { obstacle, detail } = call;
    if (!hasSpare || !mayFailOver({ kind: 'retry', code: detail, obstacle }, stored.class)) {
      timeDelay(stored);
      return stop(waitOut(obstacle, detail, stored.class, moment()));
    }
    decisions.push(failedOver(provider, detail));
  }
  return stop({ verdict: 'failed', reason: 'type_removed', detail: 'no_provider' });
}

/**
 * A provider that accepts and never answers must not get copy after copy. So what it left in doubt goes to it again only
 * once it has answered another call. With no sink to ask, the message has its retry steps first.
 */
function candidateFor(
  work: Work,
  provider: string,
  notification: Notification,
  { type }: Go,
): Candidate {
  const probe = probeFor(work, provider, notification, type);
  const doubts = doubtsOf(notification).filter((doubt) => doubt.provider === provider);
  const dropsRepeats = repeatable(notification, Date.now())?.provider === provider;
  const hasStepsLeft = doubts.length <= (type.channels[notification.channel]?.retries.length ?? 0);
  return {
    probe,
    needsAnswerSince: dropsRepeats || (!probe && hasStepsLeft) ? undefined : doubts.at(-1)?.at,
  };
}

/** Gives the call once it is this send's turn at the provider, or why the provider cannot be called now. */
async function approach(
  work: Work,
  provider: string,
  message: Message,
  candidate: Candidate,
): Promise<Call | Refusal> {
  const call = await work.providers
    .get(provider)
    ?.prepare(message)
    .catch((error: Error): Refusal => {
      logFault('A provider could not be made ready', error, { provider });
      count('SendingPaused');
      return { obstacle: 'provider_paused', detail: error.name };
    });
  if (typeof call !== 'function') return call as Refusal;
  if (work.admittedTo === provider) return call;

  const monitor = work.batch.monitorOf(provider, message.device as Device);
  if (monitor && !(await monitor.admits(candidate))) {
    count('SendingPaused');
    return { obstacle: 'provider_paused', detail: 'LaneFailing' };
  }
  const refusal = await work.batch.pacerOf(provider)?.awaitTurn();
  if (!refusal) work.admittedTo = provider;
  return refusal ?? call;
}
