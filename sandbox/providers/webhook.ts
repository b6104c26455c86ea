// Somebody's server. A path that ends in /status/503 is answered so, and one that ends in /slow is
// never answered.
import { jsonReply } from '../aws/protocol.ts';
import type { StandIn } from './stand-in.ts';

export const webhook: StandIn = {
  // It is picked by a request's `webhook-id` header, and not by its URL.
  serves: () => false,
  isSlow: ({ pathname }) => pathname.endsWith('/slow'),

  answer(url, { headers, body }, host) {
    const status = Number(/\/status\/(\d{3})$/.exec(url.pathname)?.[1] ?? 200);
    if (status < 300) {
      const message_id = `${headers['webhook-id']}`;
      host.accept({
        channel: 'webhook',
        to: url.href,
        text: body.toString(),
        headers: headers as Record<string, string>,
        tags: {},
        message_id,
      });
    }
    // The URL's query parameters become the reply's headers.
    const replyHeaders = {
      location: `${url.origin}/moved`,
      ...Object.fromEntries(url.searchParams),
    };
    return jsonReply(status, {}, replyHeaders);
  },

  faults: { throttle: jsonReply(429, {}), paused: jsonReply(503, {}), reject: jsonReply(400, {}) },
};
