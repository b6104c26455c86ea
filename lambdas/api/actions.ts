import { hash } from '../../base/hash.ts';
import { iso } from '../../base/time.ts';
import type { Cancellation } from '../../core/api/replies.ts';
import { CancellationBody } from '../../core/api/requests.ts';
import { evidenceOf } from '../../core/notification/evidence.ts';
import { ACTIONS } from '../../core/notification/operator.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { readBody } from './body.ts';
import { callerOf } from './caller.ts';
import { untilSecondIsOver } from './second.ts';

export async function actOnNotification(ledger: Ledger, request: Request): Promise<Reply> {
  const { id = '', action: name = '' } = request.pathParameters ?? {};
  const action = ACTIONS.get(name);
  if (!action) return notFound('action; there are approve, cancel and retry');
  const stored = await ledger.notifications.get(id);
  if (!stored) return notFound('notification');

  let refusal: string | undefined;
  const result = await ledger.notifications.record(stored, (latest) => {
    // If it has been sent again since it was read, this retry may be the cause, and must not be made twice.
    const overtaken = name === 'retry' && latest.attempts.length > stored.attempts.length;
    const next = overtaken ? latest : action(latest, callerOf(request), Date.now());
    refusal = typeof next === 'string' ? next : undefined;
    return typeof next === 'string' ? latest : next;
  });
  return refusal
    ? conflict(`Cannot ${name} this notification: ${refusal}`)
    : json(200, evidenceOf(result));
}

export async function cancelByKey(ledger: Ledger, request: Request): Promise<Reply> {
  const body = readBody(CancellationBody, request);
  if (body.problem) return refuse(body.problem);
  const now = Date.now();
  await ledger.cancellations.cancel(hash(body.value.key), now);
  await untilSecondIsOver(now);
  return json(200, { key: body.value.key, cancelled_at: iso(now) } satisfies Cancellation);
}
