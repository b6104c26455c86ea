import { randomBytes } from 'node:crypto';
import { type CompiledCatalog, preferenceBasis } from '../catalog/compiled.ts';
import { addressHash } from '../contract/address.ts';
import type { Notification, SendOutcome } from '../contract/notification.ts';
import { attemptTag } from '../contract/receipt.ts';
import { SECOND } from '../contract/time.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Stored } from '../ledger/notifications.ts';
import { decide, type Facts, type Verdict } from '../policy/rules.ts';
import { isOpen, standingOf } from '../policy/status.ts';
import { waitingUntil, withAttempt, withOutcome, withRuling } from '../policy/transitions.ts';
import { type Moment, mayHold, waitOut } from '../policy/waits.ts';
import { together } from '../runtime/async.ts';
import type { Disposal } from '../runtime/batch.ts';
import { fault, log } from '../runtime/log.ts';
import type { Channel } from './channels/email.ts';
import { gatherFacts } from './facts.ts';
import type { Gate, Refusal } from './gate.ts';

export interface Work {
  catalog: CompiledCatalog;
  ledger: Ledger;
  channel: Channel;
  gate: Gate;
  timeLeft(): number;
  /** How often the lane message has been received. */
  receives: number;
}

/** A suppression that is five seconds old must stop a send, so no call is made on reads older than this. */
const FACTS_LAST = 4 * SECOND;

/** Another worker or a receipt changed the row first, or the reads grew old. */
const LOOK_AGAIN = 'look again';
type Step = Disposal | typeof LOOK_AGAIN;

const moment = (): Moment => ({ now: Date.now(), jitter: Math.random() });

/** Takes a notification one step on. The lane message is only a hint: all that matters is read from the ledger. */
export async function deliver(work: Work, id: string): Promise<Disposal> {
  let admitted = false;
  for (let looks = 0; looks < 5; looks++) {
    const now = Date.now();
    const { notification: stored, content } = await work.ledger.notifications.getWithContent(id);
    if (!stored || !isOpen(stored) || (stored.parked && now < stored.dueAt)) return undefined;

    let step: Step;
    if (now < stored.dueAt) {
      step = mayHold(stored.dueAt - now, work.receives) ? disposalOf(stored) : await settle(work, stored, stored);
    } else {
      const facts = await gatherFacts(work.ledger, work.catalog, stored, content, now);
      const verdict = decide(facts);
      const refusal: Refusal | undefined = verdict.kind === 'send' && !admitted ? await work.gate.admit() : undefined;
      admitted ||= verdict.kind === 'send' && !refusal;

      if (verdict.kind === 'rule') step = await settle(work, stored, withRuling(facts.notification, verdict.ruling, now));
      else if (verdict.kind === 'wait') step = await settle(work, stored, waitingUntil(facts.notification, verdict.until));
      else if (refusal)
        step = await settle(
          work,
          stored,
          withRuling(facts.notification, waitOut(refusal.obstacle, refusal.detail, stored.class, moment()), Date.now()),
        );
      else step = await attempt(work, stored, facts, verdict);
    }
    if (step !== LOOK_AGAIN) return step;
  }
  throw fault('NotificationKeptChanging');
}

/** Marks whether the lane message or sweep will bring the notification back. */
function handedOver(notification: Notification, receives: number): Notification {
  // A pause can hold a whole campaign, and a queue allows only so many messages in flight.
  const paused = standingOf(notification).reason === 'provider_paused' && notification.class !== 'security';
  const parked = isOpen(notification) && (paused || !mayHold(notification.dueAt - Date.now(), receives));
  return { ...notification, parked: parked || undefined };
}

const disposalOf = (notification: Notification): Disposal =>
  isOpen(notification) && !notification.parked ? { comeBackIn: notification.dueAt - Date.now() } : undefined;

async function settle(work: Work, stored: Stored, next: Notification): Promise<Step> {
  const write = await work.ledger.notifications.swap(stored, handedOver(next, work.receives));
  if (!write.written) return LOOK_AGAIN;
  log.info('Decided', { notification_id: stored.id, ...standingOf(write.row) });
  return disposalOf(write.row);
}

async function attempt(
  work: Work,
  stored: Stored,
  facts: Facts,
  { type, to, mail, again }: Verdict & { kind: 'send' },
): Promise<Step> {
  const { ledger, channel } = work;
  const call = await channel.prepare(type, to, mail);
  if (work.timeLeft() < channel.deadline + FACTS_LAST) throw fault('TooLittleTimeLeft');
  if (Date.now() - facts.now > FACTS_LAST / 2) return LOOK_AGAIN;

  const id = randomBytes(6).toString('hex');
  const versions = { policyVersion: type.policyVersion, templateVersion: type.templateVersion, basis: preferenceBasis(type) };
  const decided = {
    ...(again ? withRuling(facts.notification, again, facts.now) : facts.notification),
    ...versions,
    parked: undefined,
  };
  const { row: claimed } = await ledger.notifications.swap(
    stored,
    withAttempt(decided, { id, at: Date.now(), provider: channel.provider, to: addressHash(to) }),
  );
  // The attempt's own id shows whose claim it is, even if the reply was lost and the row has changed again since.
  if (claimed?.attempts.at(-1)?.id !== id) return LOOK_AGAIN;

  const fresh = Date.now() - facts.now <= FACTS_LAST && isOpen(claimed);
  const outcome: SendOutcome = fresh
    ? await call(attemptTag(stored.id, id))
    : { kind: 'retry', code: 'ClaimTooSlow', obstacle: 'throttled' };
  const when = moment();
  const [recorded] = await together([
    ledger.notifications.record(claimed, (latest) =>
      handedOver(withOutcome(latest, id, outcome, type.retries, when), work.receives),
    ),
    fresh && work.gate.note(outcome),
  ]);
  log.info('Attempted', {
    notification_id: stored.id,
    attempt_id: id,
    outcome: outcome.kind,
    code: 'code' in outcome ? outcome.code : undefined,
  });
  return disposalOf(recorded);
}
