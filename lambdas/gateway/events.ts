// Takes a signed event over HTTP, checks it against the catalog, and queues it for intake.

import { invalid, isObject, parseJson } from '../../base/problem.ts';
import { headerFault, verifyStandardWebhook } from '../../base/standard-webhooks.ts';
import { iso } from '../../base/time.ts';
import type { EventQueued } from '../../core/api/replies.ts';
import { type CompiledCatalog, trackOf } from '../../core/catalog/compiled.ts';
import { type Envelope, tooLarge } from '../../core/events/event.ts';
import { interpretEvent, isAccepted } from '../../core/events/interpret.ts';
import { MAX_EVENT_BYTES } from '../../core/events/limits.ts';
import type { Track } from '../../core/notification/classes.ts';
import type { Queue } from '../queues/queue.ts';
import { json, type Reply, type Request, rawBody, refuse } from '../runtime/http.ts';
import type { SigningSecret } from '../runtime/secret.ts';
import { badSignature } from './unauthorized.ts';

interface EventNeeds {
  catalog: CompiledCatalog;
  secret: SigningSecret;
  queues: Record<Track, Queue>;
}

export async function acceptEvent(
  { catalog, secret, queues }: EventNeeds,
  request: Request,
): Promise<Reply> {
  const now = Date.now();
  const body = rawBody(request);
  const fault = headerFault(request.headers, now);
  if (fault) return refuse(badSignature(fault));
  const isGenuine = await secret.verifies((value) =>
    verifyStandardWebhook(value, request.headers, body),
  );
  if (!isGenuine) return refuse(badSignature());
  if (body.length > MAX_EVENT_BYTES) return refuse(tooLarge('event', MAX_EVENT_BYTES));

  const parsed = parseJson(body);
  if (parsed.problem) return refuse(parsed.problem);
  if (!isObject(parsed.value)) return refuse(invalid('event', 'must be an object'));
  const { event_type: type, ...detail } = parsed.value;
  if (typeof type !== 'string') return refuse(invalid('event_type', 'is required, as a string'));

  const envelope: Envelope = { 'detail-type': type, time: iso(now), detail };
  const interpretation = interpretEvent(catalog, envelope, now);
  if (!isAccepted(interpretation)) {
    return refuse(interpretation.problems[0] ?? invalid('to', 'names nobody'));
  }

  await queues[trackOf(catalog, type)].send(envelope);
  return json(202, {
    event_id: interpretation.eventId ?? '',
    status: 'accepted',
    problems: interpretation.problems,
  } satisfies EventQueued);
}
