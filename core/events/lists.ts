// What an event asks for the members of its lists. It is checked once, for any member, and then
// done for each as the fan-out reaches them.

import type { Problem } from '../../base/problem.ts';
import { problemsIn, valuesIn } from '../../base/problem.ts';
import type { CompiledCatalog, Type } from '../catalog/compiled.ts';
import { typeNamed } from '../catalog/compiled.ts';
import { newDeadline } from '../writing/settings.ts';
import type { Cancellation, Draft } from './draft.ts';
import { cancellationFor, draftForMember } from './draft.ts';
import type { Event, Recipient } from './event.ts';

export interface ForLists {
  names: string[];
  /** For any member. `forMembers` makes each member's own of them. */
  drafts: Draft[];
  /** The types that it cancels by a key that has the member's id in it. */
  cancelled: Type[];
  /** False if some type or channel was refused for the lists. */
  isWhole: boolean;
}

interface ForAnyMember {
  drafts: Draft[];
  cancellations: Cancellation[];
  /** What the event would cancel if it had no recipient. */
  byDataAlone: Cancellation[];
  isWhole: boolean;
}

/** A cancellation that is the same for every member is made at once, and waits for no fan-out. */
export function sortListWork(
  catalog: CompiledCatalog,
  lists: Recipient[],
  { drafts, cancellations, byDataAlone, isWhole }: ForAnyMember,
): { forLists?: ForLists; atOnce: Cancellation[] } {
  const atOnce = cancellations.filter(({ type, key }) =>
    byDataAlone.some((other) => other.type === type && other.key === key),
  );
  const byMember = cancellations.filter((one) => !atOnce.includes(one));
  const cancelled = byMember.flatMap(({ type }) => typeNamed(catalog, type) ?? []);
  if (drafts.length + cancelled.length === 0) return { atOnce };
  const names = [...new Set(lists.flatMap(({ list }) => list ?? []))];
  return { forLists: { names, drafts, cancelled, isWhole }, atOnce };
}

export interface ForMembers {
  drafts: Draft[];
  cancellations: Cancellation[];
  problems: Problem[];
}

/** For some users who were found on `list`. */
export function forMembers(
  event: Event,
  { names, drafts: ofList, cancelled }: ForLists,
  list: string,
  userIds: string[],
): ForMembers {
  const lists = [list, ...names.filter((name) => name !== list)];
  const drafts = userIds.flatMap((id) => ofList.map((draft) => draftForMember(draft, id, lists)));
  const cancellations = userIds.flatMap((id) => {
    const recipient = { user: { user_id: id }, data: event.data, field: 'to' };
    return cancelled.map((type) => cancellationFor(type, event, recipient, newDeadline()));
  });
  return {
    drafts: valuesIn(drafts),
    cancellations: valuesIn(cancellations),
    problems: problemsIn([...drafts, ...cancellations]),
  };
}
