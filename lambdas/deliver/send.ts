import { randomBytes } from 'node:crypto';
import { type Links, needsLinks, renderMail } from '../catalog/render.ts';
import { addressHash } from '../contract/address.ts';
import type { Notification, Ruling, SendOutcome } from '../contract/notification.ts';
import { attemptTag } from '../contract/receipt.ts';
import { SECOND } from '../contract/time.ts';
import { campaignKey, owners } from '../ledger/keys.ts';
import { takingSlot } from '../ledger/slots.ts';
import type { Go } from '../policy/decide.ts';
import type { Facts } from '../policy/facts.ts';
import { slotLife } from '../policy/slots.ts';
import { isOpen } from '../policy/status.ts';
import { mayHaveGone, withAttempt, withOutcome, withRuling } from '../policy/transitions.ts';
import { waitOut } from '../policy/waits.ts';
import { together } from '../runtime/async.ts';
import { sealLink } from '../runtime/links.ts';
import { fault, log } from '../runtime/log.ts';
import type { Known } from './facts.ts';
import { disposalOf, handedOver, LOOK_AGAIN, moment, type Step, settle, type Work } from './work.ts';

/** An opt-out that is five seconds old must stop a send, so no call is made on reads older than this. */
const FACTS_LAST = 4 * SECOND;

export async function send(work: Work, known: Known, go: Go): Promise<Step> {
  const { facts, stored, items } = known;
  const stop = (ruling: Ruling): Promise<Step> => settle(work, stored, withRuling(facts.notification, ruling, Date.now()));
  const scope = { ...go.content, ...(await linksFor(work, facts, go)), items, total: stored.total };
  const rendered = renderMail(go.type, scope, facts.timeZone);
  if (rendered.fault)
    return stop({ verdict: 'failed', reason: 'render_error', detail: `The ${rendered.fault.part} ${rendered.fault.cause}` });
  const call = await work.channel.prepare(go.type, go.to, rendered.mail);

  const refusal = work.admitted ? undefined : await work.gate.admit();
  if (refusal) return stop(waitOut(refusal.obstacle, refusal.detail, stored.class, moment()));
  work.admitted = true;
  if (work.timeLeft() < work.channel.deadline + FACTS_LAST) throw fault('TooLittleTimeLeft');
  return Date.now() - facts.now > FACTS_LAST / 2 ? LOOK_AGAIN : attempt(work, known, go, call);
}

async function linksFor(
  { links }: Work,
  { notification, campaign, timeZone, now }: Facts,
  { type, to, content }: Go,
): Promise<Links> {
  if (!needsLinks(type)) return {};
  const { id, channel, userId } = notification;
  const link = {
    notificationId: id,
    sentAt: now,
    channel,
    owners: [...(userId ? [owners.user(userId)] : []), owners.address(addressHash(to))],
    userId,
    topic: type.topic?.name,
    locale: content.user.locale,
    timeZone,
    isMarketing: notification.class === 'marketing',
    campaignKey: notification.campaign && campaignKey(notification.campaign),
    round: campaign?.round,
  };
  const token = sealLink(link, await links.secret.current());
  return { unsubscribe_url: type.topic && `${links.base}/u/${token}`, preferences_url: `${links.base}/p/${token}` };
}

/** Claims the attempt and its slot, calls the provider once, and records what came of it. */
async function attempt(
  work: Work,
  { facts, stored, slots }: Known,
  { type, to, rulings }: Go,
  call: (tag: string) => Promise<SendOutcome>,
): Promise<Step> {
  const { ledger, channel } = work;
  const [id, at] = [randomBytes(6).toString('hex'), Date.now()];
  const decided = rulings.reduce(
    (notification: Notification, ruling) => withRuling(notification, ruling, facts.now),
    facts.notification,
  );
  const claim = {
    ...decided,
    templateVersion: type.templateVersion,
    round: facts.campaign?.round || undefined,
  };
  const life = slotLife(work.catalog, type);
  const slot = life > 0 ? [takingSlot(slots, claim, type, id, life, at)] : [];
  const { row: claimed } = await ledger.notifications.swap(
    stored,
    withAttempt(claim, { id, at, provider: channel.provider, to: addressHash(to) }),
    slot,
  );
  // The attempt's own id shows whose claim it is, even if the reply was lost and the row has changed again since.
  if (claimed?.attempts.at(-1)?.id !== id) return LOOK_AGAIN;

  const fresh = Date.now() - facts.now <= FACTS_LAST && isOpen(claimed);
  const outcome: SendOutcome = fresh
    ? await call(attemptTag(stored.id, id))
    : { kind: 'retry', code: 'ClaimTooSlow', obstacle: 'throttled' };
  const surelyUnsent = (outcome.kind === 'retry' || outcome.kind === 'rejected') && !mayHaveGone(claim);
  const when = moment();
  const [recorded] = await together([
    ledger.notifications.record(claimed, (latest) =>
      handedOver(withOutcome(latest, id, outcome, type.retries, when), work.receives),
    ),
    surelyUnsent && life > 0 && ledger.freeSlot(claim, type, id),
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
