import { DAY, MINUTE } from '../base/time.ts';
import type { Sent } from '../client/testing/sent.ts';
import type { HttpApi } from './aws/http-api.ts';
import type { HttpReply, HttpRequest } from './aws/protocol.ts';
import type { Secrets } from './aws/secrets.ts';
import type { Shelf } from './journal.ts';
import { CHAT_STAND_INS } from './providers/chat.ts';
import { fcm } from './providers/fcm.ts';
import { mailgun } from './providers/mailgun.ts';
import { postmark } from './providers/postmark.ts';
import { resend } from './providers/resend.ts';
import { sendgrid } from './providers/sendgrid.ts';
import { solapi } from './providers/solapi.ts';
import type { Host, StandIn } from './providers/stand-in.ts';
import { webhook } from './providers/webhook.ts';
import { webpush } from './providers/webpush.ts';
import type { World } from './world.ts';

export const STAND_INS: Record<string, StandIn> = {
  postmark,
  resend,
  sendgrid,
  mailgun,
  webpush,
  fcm,
  solapi,
  webhook,
  ...CHAT_STAND_INS,
};

/** The stack outputs that name a provider's key, and a feed's or the events' secret. */
export const keyOutput = (name: string): string =>
  `${name.charAt(0).toUpperCase()}${name.slice(1)}KeyArn`;
export const secretOutput = (name: string): string =>
  keyOutput(name).replace(/KeyArn$/, 'SecretArn');

/** One request to a server outside AWS. */
export interface Visit {
  provider: string;
  isSend: boolean;
  isSlow: boolean;
  answer(): HttpReply;
}

/** Everything outside AWS that a function may call. Reports that have not yet been posted do not survive a restart. */
export class Providers {
  readonly sent: Shelf<Sent>;
  onAccepted?: (message: Sent) => void;
  /** Sees each report as its feed takes it. */
  onReport?: (provider: string, body: string) => void;
  readonly #world: World;
  readonly #secrets: Secrets;
  readonly #api: () => HttpApi;
  readonly #signingKeys: Shelf<string>;

  constructor(world: World, secrets: Secrets, api: () => HttpApi) {
    this.#world = world;
    this.#secrets = secrets;
    this.#api = api;
    this.sent = world.journal.shelf('providers/sent');
    this.#signingKeys = world.journal.shelf('providers/signing');
    const seeded = world.journal.shelf<true>('providers/seeded');
    for (const [name, standIn] of Object.entries(STAND_INS)) {
      const [key, feed] = [keyOutput(name), secretOutput(name)].map(
        (output) => world.resources.outputs[output],
      );
      if (key && standIn.newSecret && !seeded.has(key))
        secrets.reset(key, [standIn.newSecret(world.random)]);
      if (key) seeded.set(key, true);
      const pair = feed && !this.#signingKeys.has(name) && standIn.newFeedKeys?.(world.random);
      if (!pair) continue;
      secrets.reset(feed, [pair.secret]);
      this.#signingKeys.set(name, pair.signingKey === pair.secret ? '' : pair.signingKey);
    }
  }

  secret(output: string): string {
    return this.#secrets.current(this.#world.resources.outputs[output] ?? '') ?? '';
  }

  /** What a feed's reports are signed with. Only for SendGrid is it not the feed's own secret. */
  signingKey(name: string): string {
    return this.#signingKeys.get(name) || this.secret(secretOutput(name));
  }

  accept(message: Sent): void {
    this.sent.set(`${this.sent.size}`, message);
    this.onAccepted?.(message);
  }

  visit(origin: string, request: HttpRequest): Visit | undefined {
    const url = new URL(origin + request.path);
    // Any server may be a webhook's.
    const found = request.headers['webhook-id']
      ? (['webhook', webhook] as const)
      : Object.entries(STAND_INS).find(([, one]) => one.serves(url));
    if (!found || url.protocol !== 'https:') return undefined;
    const [provider, standIn] = found;
    return {
      provider,
      isSend: standIn.isSend?.(url) ?? true,
      isSlow: standIn.isSlow?.(url) ?? false,
      answer: () => standIn.answer(url, request, this.#host(provider)),
    };
  }

  #host(provider: string): Host {
    const { clock, random, journal, weather, complain } = this.#world;
    const [secret, signingKey] = [this.secret(keyOutput(provider)), this.signingKey(provider)];
    let messageId = '';
    const post = async (make: Parameters<Host['report']>[1], pause: number): Promise<void> => {
      const { body, headers } = make();
      const { status } = await this.#api().serve({
        method: 'POST',
        path: `/v1/feeds/${provider}`,
        headers,
        body: Buffer.from(body),
      });
      if (status < 300) this.onReport?.(provider, body);
      else if (status < 500)
        complain(`The ${provider} feed answered its provider's report with ${status}`);
      else if (pause < DAY) clock.after(pause, () => void post(make, 2 * pause));
    };
    return {
      get now() {
        return clock.now;
      },
      random,
      secret,
      signingKey,
      memory: journal.shelf(`providers/${provider}`),
      accept: (message) => {
        messageId = message.message_id;
        this.accept({ ...message, provider, at: new Date(clock.now).toISOString() });
      },
      report(delay, make) {
        for (const extra of weather.receiptCopies({ eventType: provider, mail: { messageId } }))
          clock.after(delay + extra, () => void post(make, MINUTE / 12));
      },
      refuse(why, reply) {
        complain(`${provider} refused a request: ${why}`);
        return reply;
      },
    };
  }
}
