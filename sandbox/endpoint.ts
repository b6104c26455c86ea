import {
  type Authorize,
  AwsError,
  type AwsRequest,
  errorReply,
  type HttpReply,
  type HttpRequest,
  Invalid,
  jsonReply,
  type Operations,
  RawReply,
  readAwsRequest,
} from './aws/protocol.ts';
import type { Sns } from './aws/sns.ts';
import type { Caller, Network } from './lambda/functions.ts';
import type { Answer } from './lambda/wire.ts';
import type { Providers } from './providers.ts';
import type { Call, Fate, Mishap } from './weather.ts';
import type { World } from './world.ts';

/** The one AWS endpoint. A function's call meets its role and the weather; a call from outside meets neither. */
export class Endpoint implements Network {
  /** Sees each function's call as it reaches the service, with the service's reply if it got that far. */
  onCall?: (call: Call, fate: Fate, reply?: HttpReply) => void;

  readonly #world: World;
  readonly #services: Record<string, Operations>;
  readonly #sns: Sns;
  readonly #providers: Providers;

  constructor(world: World, services: Record<string, Operations>, sns: Sns, providers: Providers) {
    this.#providers = providers;
    this.#world = world;
    this.#services = services;
    this.#sns = sns;
  }

  serve(request: HttpRequest): HttpReply {
    return this.#answer(() => this.execute(readAwsRequest(request)));
  }

  execute({ service, operation, input }: AwsRequest, authorize: Authorize = () => {}): object {
    const operations = this.#services[service] ?? {};
    if (!Object.hasOwn(operations, operation))
      throw new Invalid('UnknownOperationException', `The sandbox has no ${service} ${operation}`);
    return operations[operation]?.(input, authorize) ?? {};
  }

  call(caller: Caller, origin: string, http: HttpRequest, answer: (answer: Answer) => void): void {
    const { clock, weather, iam, complain, url } = this.#world;
    const visit = origin === url ? undefined : this.#providers.visit(origin, http);
    if (origin !== url && !visit) {
      complain(`${caller.id} tried to connect to ${origin}`);
      return void clock.after(0, () => answer({ errorCode: 'ECONNREFUSED' }));
    }
    const request = visit
      ? {
          service: visit.provider,
          operation: visit.isSend ? 'Send' : 'Prepare',
          input: { url: origin + http.path, ...http },
        }
      : readAwsRequest(http);
    const authorize: Authorize = (action, resource, context) => {
      if (!iam.allows({ principal: caller.role, action, resource, context }))
        throw new Invalid('AccessDeniedException', `${action} is not allowed on ${resource}`, 403);
    };
    const suffer = (mishap: Mishap, reply?: HttpReply): void => {
      if (mishap === 'crash') caller.crash();
      else if (mishap === 'reset' || mishap === 'refuse')
        answer({ errorCode: mishap === 'reset' ? 'ECONNRESET' : 'ECONNREFUSED' });
      else if (mishap === 'cut')
        answer({ ...jsonReply(200, {}), body: reply?.body.slice(0, -1) ?? '{' });
      else if (mishap !== 'hang') answer('code' in mishap ? errorReply(mishap) : mishap);
    };

    const oneWay = weather.latency(request.service) / 2;
    clock.after(oneWay, () => {
      const call = { caller: caller.id, ...request };
      const fate = weather.fate(call);
      const reply = fate.before
        ? undefined
        : (visit?.answer() ??
          this.#answer(
            () => this.execute(request, authorize),
            `${caller.id} ${request.operation}`,
          ));
      if (visit && fate.before !== 'refuse') answer('connected');
      this.onCall?.(call, fate, reply);
      const mishap = fate.before ?? fate.after ?? (visit?.isSlow ? 'hang' : undefined);
      clock.after(oneWay, () => (mishap ? suffer(mishap, reply) : reply && answer(reply)));
    });
  }

  async fetch(caller: Caller, url: URL): Promise<Response> {
    const page = this.#sns.serve(url);
    if (page) return new Response(page.body, { status: page.status });
    this.#world.complain(`${caller.id} tried to fetch from ${url.origin}`);
    throw new TypeError('fetch failed');
  }

  #answer(work: () => object, blame?: string): HttpReply {
    try {
      const result = work();
      return result instanceof RawReply ? result.reply : jsonReply(200, result);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      if (blame && error instanceof Invalid) this.#world.complain(`${blame}: ${error.message}`);
      return errorReply(error);
    }
  }
}
