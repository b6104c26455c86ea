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
import type { ProviderRequest, Providers } from './providers.ts';
import type { Call, Fate, Mishap } from './weather.ts';
import type { World } from './world.ts';

/** Gives a request to a provider the shape of one to AWS, so that the weather treats both alike. */
const describeRequest = (
  { provider, isSend }: ProviderRequest,
  origin: string,
  http: HttpRequest,
): AwsRequest => ({
  service: provider,
  operation: isSend ? 'Send' : 'Prepare',
  input: { url: origin + http.path, ...http },
});

/** What the caller hears of a mishap. `reply` is what it would have heard. */
function answerOf(mishap: Exclude<Mishap, 'crash' | 'hang'>, reply?: HttpReply): Answer {
  if (mishap === 'reset') return { errorCode: 'ECONNRESET' };
  if (mishap === 'refuse') return { errorCode: 'ECONNREFUSED' };
  if (mishap === 'cut') return { ...jsonReply(200, {}), body: reply?.body.slice(0, -1) ?? '{' };
  return 'code' in mishap ? errorReply(mishap) : mishap;
}

/**
 * The one AWS endpoint, and the functions' way to the providers. A function's call is checked
 * against its role, and the weather may delay or fail it. Neither applies to a call from outside.
 */
export class Endpoint implements Network {
  /**
   * Sees each function's call as it reaches the service, with the service's reply if it got that
   * far.
   */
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
    return this.#replyOf(() => this.execute(readAwsRequest(request)));
  }

  execute({ service, operation, input }: AwsRequest, authorize: Authorize = () => {}): object {
    const operations = this.#services[service] ?? {};
    if (!Object.hasOwn(operations, operation)) {
      throw new Invalid('UnknownOperationException', `The sandbox has no ${service} ${operation}`);
    }
    return operations[operation]?.(input, authorize) ?? {};
  }

  call(caller: Caller, origin: string, http: HttpRequest, answer: (answer: Answer) => void): void {
    const { clock, weather, reportDefect, url } = this.#world;
    const isToAws = origin === url;
    const toProvider = isToAws ? undefined : this.#providers.route(origin, http);
    if (!isToAws && !toProvider) {
      reportDefect(`${caller.id} tried to connect to ${origin}`);
      clock.after(0, () => answer({ errorCode: 'ECONNREFUSED' }));
      return;
    }
    const request = toProvider ? describeRequest(toProvider, origin, http) : readAwsRequest(http);
    const perform = (): HttpReply => toProvider?.answer() ?? this.#executeAs(caller, request);

    const oneWay = weather.latency(request.service) / 2;
    clock.after(oneWay, () => {
      const call = { caller: caller.id, ...request };
      const fate = weather.fate(call);
      const reply = fate.before ? undefined : perform();
      if (toProvider && fate.before !== 'refuse') answer('connected');
      this.onCall?.(call, fate, reply);
      const mishap = fate.before ?? fate.after ?? (toProvider?.isSlow ? 'hang' : undefined);
      clock.after(oneWay, () => {
        if (mishap === 'hang') return;
        if (mishap === 'crash') caller.crash();
        else if (mishap) answer(answerOf(mishap, reply));
        else if (reply) answer(reply);
      });
    });
  }

  async fetch(caller: Caller, url: URL): Promise<Response> {
    const page = this.#sns.serve(url);
    if (page) return new Response(page.body, { status: page.status });
    this.#world.reportDefect(`${caller.id} tried to fetch from ${url.origin}`);
    throw new TypeError('fetch failed');
  }

  #executeAs(caller: Caller, request: AwsRequest): HttpReply {
    const authorize: Authorize = (action, resource, context) => {
      if (this.#world.iam.allows({ principal: caller.role, action, resource, context })) return;
      throw new Invalid('AccessDeniedException', `${action} is not allowed on ${resource}`, 403);
    };
    const blame = `${caller.id} ${request.operation}`;
    return this.#replyOf(() => this.execute(request, authorize), blame);
  }

  /** With `blame`, which names a function's call, an invalid request is reported as a defect. */
  #replyOf(work: () => object, blame?: string): HttpReply {
    try {
      const result = work();
      return result instanceof RawReply ? result.reply : jsonReply(200, result);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      if (blame && error instanceof Invalid) this.#world.reportDefect(`${blame}: ${error.message}`);
      return errorReply(error);
    }
  }
}
