import { Webhook } from 'standardwebhooks';
import type { HttpReply } from '../../sandbox/aws/protocol.ts';
import type { Cloud } from '../../sandbox/cloud.ts';
import type { Json } from '../../sandbox/template.ts';
import { type Kind, PRIVATE, type Wanted } from './record.ts';

/** A careful application and operator: each repeats a request until it is acknowledged. */
export class Backend {
  readonly #cloud: Cloud;

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  put(kind: Kind, eventId: string, wanted: Wanted[]): void {
    this.emit(kind, detailOf(eventId, wanted));
  }

  emit(type: string, detail: object): void {
    const Entries = [
      {
        EventBusName: this.#cloud.world.resources.outputs.BusName,
        Source: 'simulation',
        DetailType: type,
        Detail: JSON.stringify(detail),
      },
    ];
    const reply = this.#cloud.endpoint.execute({
      service: 'events',
      operation: 'PutEvents',
      input: { Entries },
    }) as {
      FailedEntryCount: number;
    };
    if (reply.FailedEntryCount > 0) this.emit(type, detail);
  }

  async post(kind: Kind, eventId: string, wanted: Wanted[]): Promise<void> {
    const { secrets, world } = this.#cloud;
    const signer = new Webhook(
      secrets.current(world.resources.outputs.EventsSecretArn ?? '') ?? '',
    );
    const body = JSON.stringify({ event_type: kind, ...detailOf(eventId, wanted) });
    await this.request('POST', '/v1/events', body, () => ({
      'webhook-id': eventId,
      'webhook-timestamp': `${Math.floor(world.clock.now / 1000)}`,
      'webhook-signature': signer.sign(eventId, new Date(world.clock.now), body),
    }));
  }

  /** Once the run is over, and the weather calm. */
  async get(path: string): Promise<Json> {
    return JSON.parse((await this.#cloud.world.clock.until(this.request('GET', path))).body);
  }

  async request(
    method: string,
    path: string,
    body = '',
    headers = (): Record<string, string> => ({}),
  ): Promise<HttpReply> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#cloud.api.serve({
        method,
        path,
        headers: { 'content-type': 'application/json', ...headers() },
        body: Buffer.from(body),
      });
      if (reply.status < 500) return reply;
      if (tries === 1000) throw new Error(`${method} ${path} keeps answering ${reply.status}`);
      await new Promise<void>((resolve) =>
        this.#cloud.world.clock.after(Math.min(tries, 60) * 1000, resolve),
      );
    }
  }
}

/** With nobody wanted, the event lacks the key that its type needs. */
const detailOf = (eventId: string, wanted: Wanted[]): object => ({
  event_id: eventId,
  data: { note: `${PRIVATE} ${'x'.repeat(200)}` },
  to:
    wanted.length > 0
      ? wanted.map(({ key, address, user = `user-${key}` }) => ({
          user_id: user,
          email: address,
          data: { key },
        }))
      : { email: `${PRIVATE}@example.com` },
});
