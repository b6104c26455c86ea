// What is known of an event or a person, apart from their notifications. The console shows this
// too, so nothing here may need Node.

import { counted, timeInWords } from '../../../base/words.ts';
import type { Rejection, Suppression, SuppressionRemoval } from '../../../core/api/replies.ts';
import { isRefusal } from '../../../core/events/limits.ts';
import { blockedInWords, cancelScope, describeRemoval } from '../../../core/explain/operations.ts';
import type { Found } from './find.ts';

export function duplicateNote({ duplicate_of, all_duplicate }: Found): string | undefined {
  if (duplicate_of.length === 0) return undefined;
  const duplicate = `a duplicate of the event ${duplicate_of.join(', ')}, by its dedupKey`;
  if (!all_duplicate) return `Part of this event was ${duplicate}. That part made nothing new.`;
  return `This event was ${duplicate}, and made nothing new. What follows was made by that event.`;
}

export const AFTER_REFUSAL =
  'If the event is wrong, mend it and send it again under the same id. ' +
  'If the catalog is, deploy a mended one and run "postroom dead-letters redrive rejected".';

/** The words that go above and below an event's problems. */
export function problemWording({ event_status, problems }: Found): {
  heading: string;
  advice: string;
} {
  if (!problems.some(isRefusal)) {
    return {
      heading: 'This event was accepted, with something left out',
      advice: 'Mend it where the event is made.',
    };
  }
  const heading =
    event_status === 'rejected'
      ? 'All of this event was refused'
      : 'Part of this event, or a repeat of it, was refused. The rest was accepted';
  return { heading, advice: AFTER_REFUSAL };
}

export function listInWords({ list, members, done }: Found['lists'][number]): string {
  const found = counted(members, 'member');
  return done
    ? `The list ${list} had ${found}.`
    : `The list ${list} is under way: ${found} so far.`;
}

export function cancelNote({ cancels, event_tenant }: Found): string | undefined {
  if (cancels.length === 0) return undefined;
  const scope = cancelScope(cancels, event_tenant ?? undefined);
  return `${scope} Explain that mail's own event to see whether it was stopped.`;
}

/** For an event that was accepted, and has no notification. */
export function whyNoNotification({ lists, cancels }: Found): string {
  const madeNone = 'The event was accepted, and made no notification';
  if (lists.length > 0) {
    const hint = "A tenant's list needs an event with that tenant";
    return `${madeNone}: its lists have had nobody to send to. ${hint}.`;
  }
  if (cancels.length > 0) return `${madeNone}.`;
  // Not every stored event says what it cancels.
  return `${madeNone}: all whom it names are in its except, or it only cancels others.`;
}

export function rejectionInWords({ event_type, event_id, tenant, at }: Rejection): string {
  const where = tenant === null ? '' : ` in the tenant ${tenant}`;
  return `The event ${event_type} (${event_id})${where} was refused for them at ${timeInWords(at)}`;
}

export const suppressionInWords = (suppression: Suppression): string =>
  `This address has been suppressed since ${timeInWords(suppression.created_at)} ` +
  `(${suppression.reason}), which blocks ${blockedInWords(suppression)}.`;

export const removalInWords = (removal: SuppressionRemoval): string =>
  `At ${timeInWords(removal.at)}, ${describeRemoval(removal)}`;
