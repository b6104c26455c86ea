import { together } from '../../base/async.ts';
import { objectIn } from '../../base/problem.ts';
import { iso, SECOND } from '../../base/time.ts';
import type { DeadLetter, DeadLetterQueue, Moved, Page } from '../../core/api/replies.ts';
import { MoveBody } from '../../core/api/requests.ts';
import { type CompiledCatalog, trackOf } from '../../core/catalog/compiled.ts';
import { isEnvelope } from '../../core/events/event.ts';
import { interpretEvent } from '../../core/events/interpret.ts';
import { REJECTED } from '../../core/stack/dead-letters.ts';
import type { DeadLetterQueues } from '../queues/dead-letters.ts';
import type { Queue, Received } from '../queues/queue.ts';
import { conflict, json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';

interface DeadLetterNeeds {
  queues: DeadLetterQueues;
  catalog: CompiledCatalog;
}

const MOST_SHOWN = 50;
const MOVING_FOR = 10 * SECOND;
/** Longer than one request, so that it meets no message twice. */
const HIDDEN_FOR = 30 * SECOND;

export async function listDeadLetterQueues({ queues }: DeadLetterNeeds): Promise<Reply> {
  const items = await together(
    [...queues].map(async ([name, { queue, to }]) => ({
      queue: name,
      count: await queue.size(),
      can_redrive: to !== undefined,
    })),
  );
  return json(200, { items, next_cursor: null } satisfies Page<DeadLetterQueue>);
}

/** Ids and causes only: a body holds addresses and data. */
function describe(catalog: CompiledCatalog, message: Received): DeadLetter {
  const body = objectIn(message.body);
  const interpretation = isEnvelope(body) ? interpretEvent(catalog, body, Date.now()) : undefined;
  return {
    message_id: message.id,
    queued_at: iso(message.sentAt),
    event_type: interpretation ? String(body['detail-type']).slice(0, 128) : null,
    event_id: interpretation
      ? (interpretation.eventId ?? (typeof body.id === 'string' ? body.id : null))
      : null,
    notification_id: body.v === 1 && typeof body.id === 'string' ? body.id : null,
    problem: interpretation?.problems[0]?.detail ?? null,
  };
}

/** Hands each message to `take` until it has had enough. Those that it does not take are put back as they were. */
async function walk(
  queue: Queue,
  enough: () => boolean,
  take: (message: Received) => Promise<boolean>,
): Promise<void> {
  const left: Received[] = [];
  try {
    while (!enough()) {
      const messages = await queue.receive(HIDDEN_FOR);
      if (messages.length === 0) return;
      await together(
        messages.map(async (message) =>
          (await take(message)) ? queue.delete(message.handle) : left.push(message),
        ),
      );
    }
  } finally {
    await together(left.map(({ handle }) => queue.show(handle)));
  }
}

export async function listDeadLetters(needs: DeadLetterNeeds, request: Request): Promise<Reply> {
  const source = needs.queues.get(request.pathParameters?.queue ?? '');
  if (!source) return notFound('dead-letter queue');
  const items: DeadLetter[] = [];
  await walk(
    source.queue,
    () => items.length >= MOST_SHOWN,
    async (message) => !items.push(describe(needs.catalog, message)),
  );
  return json(200, { items, next_cursor: null } satisfies Page<DeadLetter>);
}

/** SQS's own redrive refuses what SNS dead-lettered, and would not know a rejected event's track. */
export async function moveDeadLetters(needs: DeadLetterNeeds, request: Request): Promise<Reply> {
  const { queue: name, action } = request.pathParameters ?? {};
  const source = needs.queues.get(request.pathParameters?.queue ?? '');
  if (!source || (action !== 'redrive' && action !== 'purge'))
    return notFound(source ? 'action; there are redrive and purge' : 'dead-letter queue');
  const body = readBody(MoveBody, request);
  if (body.problem) return refuse(body.problem);
  if (action === 'redrive' && !source.to)
    return conflict(
      'These say only which stream records were skipped, so they cannot be redriven. See the runbook',
    );

  // An event that is rejected again comes back here, newer than this.
  const { before = Date.now() } = body.value;
  const stopAt = Date.now() + MOVING_FOR;
  let [moved, passed] = [0, 0];
  const enough = (): boolean => Date.now() >= stopAt || passed >= 10 * MOST_SHOWN;
  await walk(source.queue, enough, async (message) => {
    if (message.sentAt > before || message.sentAt > stopAt - MOVING_FOR) return !++passed;
    const urgent =
      name === REJECTED &&
      trackOf(needs.catalog, String(objectIn(message.body)['detail-type'])) === 'security';
    const to = urgent ? needs.queues.get('events-security')?.to : source.to;
    if (action === 'redrive') await to?.sendText(message.body, message.group);
    return ++moved > 0;
  });
  return json(200, { moved, more: moved > 0 && enough(), before: iso(before) } satisfies Moved);
}
