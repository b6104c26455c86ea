import { together } from '../../base/async.ts';
import type { Evidence } from '../../core/api/replies.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import { channelsOf } from '../../core/catalog/compiled.ts';
import { typeOf } from '../../core/catalog/outcome-type.ts';
import { evidenceOf } from '../../core/notification/evidence.ts';
import type { Decision, Notification } from '../../core/notification/model.ts';
import { isInDigest } from '../../core/notification/status.ts';
import { subscriptionTo, topicOfType } from '../../core/people/subscription.ts';
import { suppressionInForce } from '../../core/people/suppression.ts';
import { whyLeftOut } from '../../core/policy/decide.ts';
import { checkSuppression } from '../../core/policy/rules/suppression.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { handlesOfRecipient } from '../ledger/ledger.ts';
import type { ApiNeeds } from './answer.ts';

type Needs = Pick<ApiNeeds, 'ledger' | 'catalog'>;

export async function showEvidence(
  { ledger, catalog }: Needs,
  notification: Notification,
): Promise<Evidence> {
  const now = Date.now();
  const type = typeOf(catalog, notification);
  const [{ suppression, mayHaveMoved, ...stopFacts }, optOut] = await together([
    ledger.standing(catalog, notification),
    type && optOutThatStillHolds(ledger, type, notification),
  ]);
  const inForce = mayHaveMoved ? undefined : suppressionInForce(suppression, now);
  const leftOut = whyLeftOut({ ...stopFacts, notification });
  const whenSentAlone =
    checkType(type, notification) ??
    leftOut ??
    checkSuppression({ suppression: inForce, notification }) ??
    optOut;
  // Whatever else could stop a digest's item would stop the whole digest, and shows there.
  const obstacle = isInDigest(notification) ? leftOut : whenSentAlone;
  return evidenceOf(notification, { now, suppression, obstacle });
}

function checkType(type: Type | undefined, { channel }: Notification): Decision | undefined {
  const isInCatalog = type && channelsOf(type).includes(channel);
  return isInCatalog ? undefined : { verdict: 'failed', reason: 'type_removed' };
}

/** The decision that skipped it as unsubscribed, if a retry would come to the same. */
async function optOutThatStillHolds(
  ledger: Ledger,
  type: Type,
  notification: Notification,
): Promise<Decision | undefined> {
  const { decisions, channel, tenant } = notification;
  const skipped = decisions.at(-1);
  const topic = topicOfType(type);
  if (!topic || skipped?.reason !== 'unsubscribed') return undefined;
  // Someone else's opt-out stays with the address, and a retry may go to a new one.
  if (skipped.inputs?.at_address) return undefined;
  const handles = handlesOfRecipient(notification);
  // An erasure has left it with no recipient.
  if (handles.length === 0) return undefined;
  const chosen = await ledger.preferences.readForMessage({ handles, tenant });
  const { basis } = subscriptionTo(topic, channel, chosen);
  return basis === skipped.inputs?.preference ? skipped : undefined;
}

/** Reads that are asked for at one moment share a call, so many can be shown at once. */
export const showAll = (needs: Needs, notifications: Notification[]): Promise<Evidence[]> =>
  together(notifications.map((one) => showEvidence(needs, one)));
