// The transport that posts each event to `/v1/events`, signed with the events secret.

import { randomUUID } from 'node:crypto';
import type { Problem } from '../base/problem.ts';
import { isUsableSecret, signedHeaders } from '../base/standard-webhooks.ts';
import { isRefusal } from '../core/events/limits.ts';
import type { PostroomEvent } from './event.ts';
import { DEADLINE, describe, type Refusal, type Transport } from './transport.ts';

export interface HttpOptions {
  /** The construct's `apiUrl`. */
  url: string;
  /** The value of its `eventsSecret`, with or without `whsec_`. */
  secret: string;
}

type Reply = Partial<Problem> & { problems?: Problem[] };

function blameFor(status: number): Refusal['blame'] {
  if ([400, 413, 422].includes(status)) return 'event';
  return status >= 500 || status === 429 || status === 408 ? 'passing' : 'setup';
}

function refusalIn(reply: Reply, status: number, address: URL): Refusal | undefined {
  if (status !== 202) {
    return {
      code: reply.code ?? `http_${status}`,
      detail: reply.detail ?? `${address} answered ${status}`,
      blame: blameFor(status),
    };
  }
  // The event was taken, but some of its recipients may have been refused.
  const refusals = reply.problems?.filter(isRefusal) ?? [];
  const [first] = refusals;
  if (!first) return undefined;
  const details = refusals.map(({ detail }) => detail);
  return { code: first.code, detail: details.join('; '), blame: 'recipient' };
}

export function overHttp({ url, secret }: HttpOptions): Transport {
  if (!isUsableSecret(secret ?? '') || secret.startsWith('arn:')) {
    throw new Error("secret must be the events secret's value: base64 of 24 bytes or more");
  }
  const address = new URL(`${url.replace(/\/+$/, '')}/v1/events`);

  async function post(event: PostroomEvent): Promise<Refusal | undefined> {
    const body = JSON.stringify(event);
    const headers = {
      'content-type': 'application/json',
      ...signedHeaders(secret, randomUUID(), Date.now(), body),
    };
    try {
      const response = await fetch(address, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(DEADLINE),
      });
      const reply = (await response.json().catch(() => ({}))) as Reply;
      return refusalIn(reply, response.status, address);
    } catch (error) {
      return { code: (error as Error).name, detail: describe(error as Error), blame: 'passing' };
    }
  }

  return { send: (events) => Promise.all(events.map(post)) };
}
