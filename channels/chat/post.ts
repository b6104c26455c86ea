// What the chat services have in common: each takes one POST of JSON, and has no idempotency key.

import type { Adapter, CallResult, Tools } from '../adapter.ts';
import { acceptedAs } from '../adapter.ts';
import type { HttpReply } from '../http.ts';
import { isSuccess, resultOf } from '../http.ts';
import type { ChatDevice } from './device.ts';

export interface ChatText {
  text: string;
  title?: string;
  /** As a URL parser writes it, so it has no space, quote or angle bracket. */
  link?: string;
}

interface ChatService {
  bodyOf(message: ChatText): object;
  /** Where to post, if not to the device's URL as it is. */
  urlOf?(deviceUrl: string): string;
  /** Judges the replies that are particular to the service. */
  read?(reply: HttpReply): CallResult | undefined;
}

export function chatAdapter(service: ChatService, tools: Tools): Adapter<ChatDevice> {
  return {
    async prepare({ parts: { text = '', title, url: link }, device }) {
      const url = service.urlOf?.(device.url) ?? device.url;
      const message = {
        text,
        title: title || undefined,
        link: link ? new URL(link).href : undefined,
      };
      const body = JSON.stringify(service.bodyOf(message));
      return async ({ attempt }) => {
        const reply = await tools.post(url, { 'content-type': 'application/json' }, body);
        return resultOf(reply, (answered) => service.read?.(answered) ?? read(answered, attempt));
      };
    },
  };
}

/** The URL will never work again, so it is blocked until it is registered anew. */
export const gone = ({ status }: HttpReply): CallResult => ({
  kind: 'rejected',
  code: `Http${status}`,
  blocks: 'hard_bounce',
});

function read(reply: HttpReply, attempt: string): CallResult | undefined {
  const { status } = reply;
  // Where the service names no message, the attempt's id stands in.
  if (isSuccess(reply)) return acceptedAs(attempt);
  if (status === 404 || status === 410) return gone(reply);
  // From any other provider these would pause our account. Here they are about one URL.
  const isAboutUrl = status >= 300 && status <= 403;
  return isAboutUrl ? { kind: 'rejected', code: `Http${status}` } : undefined;
}
