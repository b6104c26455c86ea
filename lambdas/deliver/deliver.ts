import { together } from '../../base/async.ts';
import { passingFault } from '../../base/fault.ts';
import { usesDevices, usesEndpoints } from '../../channels/specs.ts';
import { laneOf } from '../../core/notification/lanes.ts';
import type { Content } from '../../core/notification/model.ts';
import { isOpen } from '../../core/notification/status.ts';
import { waitingUntil, withDecision } from '../../core/notification/transitions.ts';
import { isErasedBy } from '../../core/people/erasure.ts';
import { decide } from '../../core/policy/decide.ts';
import { doubtsOf, lastCalledAt } from '../../core/sending/doubt.ts';
import { RECEIPT_DUE } from '../../core/sending/health.ts';
import { mayWaitInQueue } from '../../core/sending/waits.ts';
import type { Stored } from '../ledger/notifications.ts';
import type { Redelivery } from '../queues/source.ts';
import { log } from '../runtime/log.ts';
import { count } from '../runtime/metrics.ts';
import { addToDigest } from './digest.ts';
import { gatherFacts, type Known } from './facts.ts';
import { fanOut } from './fan-out.ts';
import { probeFor } from './probe.ts';
import { send } from './send.ts';
import { disposalOf, LOOK_AGAIN, type Step, settle, type Work } from './work.ts';

/** When many mails to one user race, each round has only one winner. */
const MOST_LOOKS = 25;

/** Takes a notification one step on. The lane message is only a hint: all that matters is read from the ledger. */
export async function deliver(work: Work, id: string): Promise<Redelivery> {
  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    const now = Date.now();
    const { notification: stored, content } = await work.ledger.notifications.getWithContent(id);
    if (!stored || !isOpen(stored)) return undefined;
    const step = await (now < stored.dueAt
      ? keepWaiting(work, stored, now)
      : act(work, stored, content, now));
    if (step !== LOOK_AGAIN) return step;
  }
  throw passingFault('NotificationKeptChanging');
}

async function keepWaiting(work: Work, stored: Stored, now: number): Promise<Step> {
  const isHeld = work.canWaitInQueue && mayWaitInQueue(stored.dueAt - now);
  return stored.parked || isHeld ? disposalOf(stored) : settle(work, stored, stored);
}

async function act(
  work: Work,
  stored: Stored,
  content: Content | undefined,
  now: number,
): Promise<Step> {
  const known = await gatherFacts(work, stored, content, now);
  const { facts } = known;
  if (isErasedBy(stored, facts.erasedAt))
    return work.ledger.erasure.eraseOne(stored).then(() => undefined);

  const verdict = decide(facts);
  switch (verdict.kind) {
    case 'rule':
      // Dated after the reads, so that evidence never shows a decision before its cause.
      return settle(work, stored, withDecision(facts.notification, verdict.decision, Date.now()));
    case 'wait':
      reportSilence(known);
      await seekWitness(work, known);
      return settle(work, stored, waitingUntil(facts.notification, verdict.until));
    case 'digest':
      return addToDigest(work, known, verdict);
    case 'send':
      if (usesDevices(stored.channel) && !facts.notification.device)
        return sendToEachDevice(work, known);
      // A hint that was sent before the webhook knew its endpoint. Its own lane has another.
      if (laneOf(stored) === 'webhook' && work.lane !== 'webhook') return undefined;
      return send(work, known, verdict);
  }
}

/** Relay hints each of them on its lane, which is all that a webhook needs. Push does not wait for the stream. */
async function sendToEachDevice(work: Work, known: Known): Promise<Step> {
  const siblings = await fanOut(work, known);
  if (!siblings) return LOOK_AGAIN;
  if (usesEndpoints(known.stored.channel)) return undefined;
  const [disposal] = await together(
    [known.stored.id, ...siblings].map((id) => deliver({ ...work }, id)),
  );
  return disposal;
}

/** If the provider has accepted nothing that we watch since the attempt in doubt, a probe is sent to be its witness. */
async function seekWitness(
  work: Work,
  { facts: { notification, type, canBeWitnessed, witness } }: Known,
): Promise<void> {
  const doubt = doubtsOf(notification).at(-1);
  if (!doubt || !type || !canBeWitnessed || witness) return;
  const probe = probeFor(work, doubt.provider, notification, type);
  if (probe) await work.batch.monitorOf(doubt.provider)?.ask(probe, lastCalledAt(doubt));
}

/** Raises the alarm while there is still time to mend the feed, before bulk mail is given up for want of a witness. */
function reportSilence({ facts: { notification, witness, now } }: Known): void {
  if (!witness || witness.receivedAt !== undefined || now < witness.sentAt + RECEIPT_DUE) return;
  count('ReceiptsSilent');
  log.warn('A witness has had no receipt', {
    notification_id: notification.id,
    provider: doubtsOf(notification).at(-1)?.provider,
  });
}
