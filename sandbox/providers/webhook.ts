// Somebody's server. A path that ends in /status/503 is answered so, and one that ends in /slow is never answered.
import { jsonReply } from '../aws/protocol.ts';
import type { StandIn } from './stand-in.ts';

export const webhook: StandIn = {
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
    return jsonReply(
      status,
      {},
      { location: `${url.origin}/moved`, ...Object.fromEntries(url.searchParams) },
    );
  },

  faults: { throttle: jsonReply(429, {}), paused: jsonReply(503, {}), reject: jsonReply(400, {}) },
};
