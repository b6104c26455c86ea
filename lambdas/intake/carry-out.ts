// Writes what an event asks for: for those whom it names, or for one page of a list's members.

import { together } from '../../base/async.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { typeNamed } from '../../core/catalog/compiled.ts';
import type { Cancellation, Draft } from '../../core/events/draft.ts';
import type { Notification } from '../../core/notification/model.ts';
import type { Cause } from '../../core/policy/rule.ts';
import type { ErasureTimes, Ledger } from '../ledger/ledger.ts';
import type { Queue } from '../queues/queue.ts';
import type { Arrival } from './arrival.ts';
import { createNotifications } from './notifications.ts';

export interface IntakeNeeds {
  catalog: CompiledCatalog;
  ledger: Ledger;
  /** Only on the security track. */
  securityLane?: Queue;
  rejected: Queue;
}

interface Asked {
  drafts: Draft[];
  cancellations: Cancellation[];
  causedBy: string | undefined;
}

/** It can be repeated. Gives each draft's notification, and who among them has been erased. */
export async function carryOut(
  needs: IntakeNeeds,
  { drafts, cancellations, causedBy }: Asked,
  arrival: Arrival,
): Promise<{ notifications: Notification[]; erasures: ErasureTimes }> {
  const { ledger } = needs;
  await recordCancellations(ledger, cancellations, arrival);

  const cause = await findCause(needs, causedBy);
  const [erasures, notifications] = await together([
    ledger.erasure.lookUp(drafts.map(recipientIn)),
    createNotifications(ledger, drafts, { ...arrival, cause }),
  ]);
  // Those that an erasure of their recipient covers are erased at once.
  await ledger.erasure.applyTo(notifications, erasures);
  return { notifications, erasures };
}

async function recordCancellations(
  ledger: Ledger,
  cancellations: Cancellation[],
  { event, eventId, tenant, happenedAt }: Arrival,
): Promise<void> {
  const writes = cancellations.map(({ type, key }) =>
    ledger.cancellations.cancel({ key, tenant }, happenedAt, { type, event, eventId }),
  );
  await together(writes);
}

/** The notification that the event names as its cause, for the loop guard. */
async function findCause(
  { ledger, catalog }: IntakeNeeds,
  id: string | undefined,
): Promise<Cause | undefined> {
  if (id === undefined) return undefined;
  const { type, depth } = (await ledger.notifications.get(id)) ?? {};
  return { id, type: typeNamed(catalog, type)?.name ?? type, depth };
}

const recipientIn = (draft: Draft): { userId?: string; addresses: string[] } => ({
  userId: draft.content.user.user_id,
  addresses: addressesOf(draft),
});

export function addressesOf(draft: Draft): string[] {
  const { email, phone } = draft.content.user;
  // A number that no channel needed is still as it was typed, so it counts only if that is E.164.
  const e164 = phone?.match(/^\+\d+$/)?.[0];
  return [email, e164].filter((address) => address !== undefined);
}
