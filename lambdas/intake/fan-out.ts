// Takes an event to the members of its lists. Each step does a few pages and saves its progress.
// Relay sees that write and sends the hint for the next step, so other events get their turn
// between two steps, and no worker ever holds more than a page.

import { addressHash } from '../../base/address.ts';
import { together } from '../../base/async.ts';
import { hash } from '../../base/hash.ts';
import type { Problem } from '../../base/problem.ts';
import { valuesIn } from '../../base/problem.ts';
import { SECOND } from '../../base/time.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import type { Draft } from '../../core/events/draft.ts';
import type { Envelope } from '../../core/events/event.ts';
import type { FanOut, FanOutContent } from '../../core/events/fan-out.ts';
import { listInHand, withPage } from '../../core/events/fan-out.ts';
import type { Interpretation } from '../../core/events/interpret.ts';
import { inOwnShape, interpretEvent } from '../../core/events/interpret.ts';
import { isRefusal, MOST_NOTIFICATIONS_SHOWN } from '../../core/events/limits.ts';
import { forMembers } from '../../core/events/lists.ts';
import { addressOn } from '../../core/people/recipient.ts';
import type { User } from '../../core/people/user.ts';
import type { Handle } from '../ledger/ledger.ts';
import { count } from '../runtime/metrics.ts';
import { type Arrival, EVENTS_KEPT } from './arrival.ts';
import type { IntakeNeeds } from './carry-out.ts';
import { carryOut } from './carry-out.ts';
import { firstDueAt } from './notifications.ts';

const PAGE_SIZE = 100;
const MOST_PAGES_IN_A_STEP = 10;
/** No page is begun after this long. */
const STEP_LASTS = 2 * SECOND;

export async function beginFanOut(
  { catalog, ledger }: IntakeNeeds,
  given: Envelope,
  { event, drafts, forLists, failed }: Interpretation,
  arrival: Arrival,
): Promise<void> {
  if (!event || !forLists) return;
  const { now, happenedAt } = arrival;
  const retainUntils = forLists.drafts.map(
    (draft) => Math.max(now, firstDueAt(draft, happenedAt)) + draft.type.retainFor,
  );
  const fanOut: FanOut = {
    event: arrival.event,
    eventId: event.id,
    tenant: event.tenant,
    campaign: event.campaign,
    happenedAt,
    takenAt: arrival.queuedAt,
    createdAt: now,
    retainUntil: Math.max(now + EVENTS_KEPT, ...retainUntils),
    lists: forLists.names.map((list) => ({ list, members: 0, done: false })),
    notifications: 0,
    hasFailures: !forLists.isWhole,
  };

  const served = event.recipients.filter((_, place) => failed === 'all' || !failed.includes(place));
  const people = valuesIn(served).filter(({ list }) => list === undefined);
  const envelope = inOwnShape(catalog, given);
  const to = forLists.names.map((list) => ({ list }));
  const content: FanOutContent = {
    envelope: { ...envelope, detail: { ...(envelope.detail as object), to } },
    named: people.flatMap(({ user }) => user.user_id ?? []),
    addressed: drafts
      .filter(({ content }) => content.user.user_id === undefined)
      .flatMap((draft) => messageTo(draft.content.user, draft, catalog) ?? []),
  };
  const isNew = await ledger.fanOuts.begin(fanOut, content);
  if (!isNew) count('Duplicates');
}

export async function continueFanOut(needs: IntakeNeeds, handle: Handle): Promise<void> {
  const { catalog, ledger, rejected } = needs;
  const found = await ledger.fanOuts.find(handle);
  if (!found) return;
  const { content } = found;
  const { envelope } = content;
  const interpretation = interpretEvent(catalog, envelope, found.fanOut.createdAt);

  let fanOut: FanOut = found.fanOut;
  const step: Step = { notificationIds: [], problems: [...interpretation.problems] };
  const stopAt = Date.now() + STEP_LASTS;
  for (let pages = 0; pages < MOST_PAGES_IN_A_STEP; pages++) {
    fanOut = await doPage(needs, { fanOut, interpretation, content }, step);
    if (!listInHand(fanOut) || Date.now() >= stopAt) break;
  }

  // The catalog has changed since the event was accepted, or a key cannot be made for some member.
  // A redrive of the rejected event begins the fan-out again.
  const failures = step.problems.filter(isRefusal).slice(0, 1);
  const isFirstFailure = failures.length > 0 && !fanOut.hasFailures;
  if (isFirstFailure) await rejected.send(envelope);
  const room = Math.max(0, MOST_NOTIFICATIONS_SHOWN - found.fanOut.notifications);
  const notificationIds = step.notificationIds.slice(0, room);
  if (notificationIds.length > 0 || isFirstFailure) {
    const { event, createdAt: at, retainUntil } = fanOut;
    const problems = isFirstFailure ? failures : [];
    const record = {
      event,
      at,
      accepted: true,
      notificationIds,
      problems,
      isOfFanOut: true,
    } as const;
    await ledger.events.record(fanOut, record, retainUntil);
  }
  const hasFailures = fanOut.hasFailures || isFirstFailure;
  await ledger.fanOuts.save(found.fanOut, { ...fanOut, hasFailures });
}

/** What has come of a step's pages so far. */
interface Step {
  notificationIds: string[];
  problems: Problem[];
}

interface Job {
  fanOut: FanOut;
  interpretation: Interpretation;
  content: FanOutContent;
}

/** Gives the fan-out as it stands after its next page. */
async function doPage(needs: IntakeNeeds, job: Job, step: Step): Promise<FanOut> {
  const { fanOut, content } = job;
  const { event, forLists } = job.interpretation;
  const { tenant, cursor, takenAt } = fanOut;
  const name = listInHand(fanOut)?.list ?? '';

  const page = await needs.ledger.lists.members({ name, tenant }, { limit: PAGE_SIZE, cursor });
  const members = page.items.filter(({ joinedAt }) => joinedAt <= takenAt);
  const found = { members: members.length, cursor: page.cursor };
  if (!event || !forLists) return withPage(fanOut, { ...found, notifications: 0 });

  const userIds = members.map(({ userId }) => userId);
  const wanted = userIds.filter((id) => !event.except.has(id) && !content.named.includes(id));
  const { problems, drafts: all, cancellations } = forMembers(event, forLists, name, wanted);
  const drafts = await withoutAddressed(needs, all, content.addressed);
  const asked = { drafts, cancellations, causedBy: event.causedBy };
  const arrival = { ...fanOut, queuedAt: takenAt, now: Date.now() };
  const { notifications } = await carryOut(needs, asked, arrival);
  step.problems.push(...problems);
  step.notificationIds.push(...notifications.map(({ id }) => id));
  return withPage(fanOut, { ...found, notifications: notifications.length });
}

/** Stands for a draft's message at someone's address. Nothing on a channel that has no address. */
function messageTo(
  user: User,
  { type, channel }: Draft,
  { country }: CompiledCatalog,
): string | undefined {
  const address = addressOn(channel, user, country);
  return address && hash(type.name, channel, addressHash(address));
}

/** A member whose address the event also named gets that message, and no second one. */
async function withoutAddressed(
  { catalog, ledger }: IntakeNeeds,
  drafts: Draft[],
  addressed: string[],
): Promise<Draft[]> {
  if (addressed.length === 0) return drafts;
  const reads = drafts.map(({ content }) => ledger.profiles.get(content.user.user_id ?? ''));
  const profiles = await together(reads);
  return drafts.filter(
    (draft, place) => !addressed.includes(messageTo(profiles[place] ?? {}, draft, catalog) ?? ''),
  );
}
