import { addressHash } from '../../base/address.ts';
import { together } from '../../base/async.ts';
import { hash } from '../../base/hash.ts';
import type { Receipt, ReceiptKind } from '../../channels/receipt.ts';
import { isBulk } from '../../core/notification/classes.ts';
import type { Attempt } from '../../core/notification/model.ts';
import { affectsStatus } from '../../core/notification/status.ts';
import { withReceipt } from '../../core/notification/transitions.ts';
import { needsWitness } from '../../core/sending/doubt.ts';
import { attemptTag, readProbeTag } from '../../core/sending/tags.ts';
import type { Ledger, Stored } from '../ledger/ledger.ts';
import { log } from '../runtime/log.ts';

/** How many of an address's latest notifications are searched for a receipt that has no tags. */
const SEARCHED = 50;

/** The kinds of receipt that count against an address. */
const BAD_NEWS: ReceiptKind[] = ['soft_bounce', 'hard_bounce', 'complaint', 'opted_out'];

interface Match {
  notification: Stored;
  attempt: Attempt;
}

export async function reconcile(ledger: Ledger, receipt: Receipt): Promise<void> {
  if (receipt.nonce && !(await ledger.claimNonce(receipt.nonce)))
    return log.warn('A report came under the signature of another');
  if (!affectsStatus(receipt.kind)) return;
  const probe =
    receipt.deployment === ledger.deployment ? readProbeTag(receipt.attempt ?? '') : undefined;
  if (probe)
    return needsWitness(probe.lane, probe.provider)
      ? ledger.lanes.noteReceipt(probe, Date.now())
      : undefined;
  await together(receipt.recipients.map((address) => reconcileAddress(ledger, receipt, address)));
}

/** The suppression is written first, so that evidence never shows a bounce that does not yet block. */
async function reconcileAddress(ledger: Ledger, receipt: Receipt, address: string): Promise<void> {
  const [match, suppression] = await together([
    findAttempt(ledger, receipt, address),
    receipt.kind === 'delivered' ? ledger.suppressions.get(address) : undefined,
  ]);
  // Nearly every receipt is a delivery to an address that has never bounced, which changes nothing there.
  const isNews =
    receipt.kind === 'delivered' ? suppression?.softBounces : BAD_NEWS.includes(receipt.kind);
  if (isNews) await noteAtAddress(ledger, receipt, address, match);
  if (!match) return;

  const { notification, attempt } = match;
  await ledger.notifications.record(notification, (latest) =>
    withReceipt(latest, attempt, receipt),
  );
  if (attempt.sampled && needsWitness(notification.class, attempt.provider))
    await ledger.lanes.noteReceipt(
      { lane: notification.class, provider: attempt.provider, sentAt: attempt.at },
      Date.now(),
    );
}

async function noteAtAddress(
  { suppressions }: Ledger,
  receipt: Receipt,
  address: string,
  match: Match | undefined,
): Promise<void> {
  const { kind, at, providerMessageId, reportId } = receipt;
  const mail = hash(providerMessageId ?? at).slice(0, 12);
  switch (kind) {
    case 'soft_bounce':
      // A number that has no KakaoTalk bounces softly for ever, and may still take SMS.
      if (!address.includes('@')) return;
      await suppressions.noteSoftBounce({ address, mail, at, hasFailed: receipt.failed === true });
      return;
    case 'delivered':
      if (!match || !hasFailed(match)) await suppressions.noteDelivery(address, mail, at);
      return;
    case 'hard_bounce':
    case 'complaint':
    case 'opted_out': {
      const isAboutBulk = kind === 'complaint' && match && isBulk(match.notification.class);
      const cause = isAboutBulk ? 'bulk_complaint' : kind;
      const hasId = (providerMessageId ?? reportId) !== undefined;
      const id = hasId ? hash(kind, providerMessageId, reportId).slice(0, 12) : `${at}`;
      log.info('An address was reported', { cause, notification_id: match?.notification.id });
      await suppressions.suppress({ cause, address, receipt: { id, at } });
    }
  }
}

/** An earlier bounce has said that this attempt's mail did not arrive. */
const hasFailed = ({ notification, attempt }: Match): boolean =>
  notification.receipts.some((receipt) => receipt.failed && receipt.attempt === attempt.id);

async function findAttempt(
  ledger: Ledger,
  receipt: Receipt,
  address: string,
): Promise<Match | undefined> {
  const to = addressHash(address);
  // An erased notification no longer knows its address, so its tag must do.
  const isIt = ({ id, erased }: Stored, attempt: Attempt): boolean =>
    receipt.attempt
      ? attemptTag(id, attempt.id) === receipt.attempt && (erased === true || attempt.to === to)
      : attempt.messageId === receipt.providerMessageId && attempt.to === to;
  for (const notification of await candidates(ledger, receipt, address)) {
    const attempt = notification.attempts.find((one) => isIt(notification, one));
    if (attempt) return { notification, attempt };
  }
  return undefined;
}

/** Tags are preferred, because a receipt can come before the provider's message id is in the ledger, or instead of it. */
async function candidates(ledger: Ledger, receipt: Receipt, address: string): Promise<Stored[]> {
  if (!receipt.attempt)
    return receipt.providerMessageId
      ? (await ledger.search({ address }, { limit: SEARCHED })).items
      : [];
  const tagged =
    receipt.deployment === ledger.deployment
      ? await ledger.notifications.get(receipt.attempt.split('-')[0] ?? '')
      : undefined;
  return tagged ? [tagged] : [];
}
