import { addressHash } from '../../base/address.ts';
import { together } from '../../base/async.ts';
import { hash } from '../../base/hash.ts';
import type { Receipt } from '../../channels/receipt.ts';
import { isBulk } from '../../core/notification/classes.ts';
import type { Attempt } from '../../core/notification/model.ts';
import { affectsStatus } from '../../core/notification/status.ts';
import { withReceipt } from '../../core/notification/transitions.ts';
import {
  deliveredTo,
  type Grounds,
  type Suppression,
  softlyBounced,
  suppressed,
} from '../../core/people/suppression.ts';
import { needsWitness } from '../../core/sending/doubt.ts';
import { attemptTag, readProbeTag } from '../../core/sending/tags.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Stored } from '../ledger/notifications.ts';
import { log } from '../runtime/log.ts';

/** How many of an address's latest notifications are searched for a receipt that has no tags. */
const SEARCHED = 50;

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
  const isNews = receipt.kind !== 'delivered' || suppression?.softBounces;
  const change = isNews && changeAtAddress(receipt, address, match);
  if (change) await ledger.suppressions.change(address, change);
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

type Change = (old: Suppression | undefined) => Suppression | undefined;

function changeAtAddress(
  receipt: Receipt,
  address: string,
  match: Match | undefined,
): Change | undefined {
  const { kind, at, providerMessageId, reportId } = receipt;
  const mail = hash(providerMessageId ?? at).slice(0, 12);
  switch (kind) {
    case 'soft_bounce':
      // A number that has no KakaoTalk bounces softly for ever, and may still take SMS.
      if (!address.includes('@')) return undefined;
      return (old) =>
        softlyBounced(old, { address, mail, at, hasFailed: receipt.failed === true }, Date.now());
    case 'delivered': {
      const hasFailed = match?.notification.receipts.some(
        ({ attempt, failed }) => failed && attempt === match.attempt.id,
      );
      return hasFailed ? undefined : (old) => deliveredTo(old, mail, at);
    }
    case 'hard_bounce':
    case 'complaint':
    case 'opted_out': {
      const aboutBulk = kind === 'complaint' && match && isBulk(match.notification.class);
      const id =
        (providerMessageId ?? reportId)
          ? hash(kind, providerMessageId, reportId).slice(0, 12)
          : `${at}`;
      const grounds: Grounds = {
        cause: aboutBulk ? 'bulk_complaint' : kind,
        address,
        receipt: { id, at },
      };
      log.info('An address was reported', {
        cause: grounds.cause,
        notification_id: match?.notification.id,
      });
      return (old) => suppressed(old, grounds, Date.now());
    }
    default:
      return undefined;
  }
}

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
