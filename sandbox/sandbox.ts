import { type HttpReply, type HttpRequest, isAwsRequest } from './aws/protocol.ts';
import { type Assembly, Cloud, type CloudOptions } from './cloud.ts';
import { Control } from './control.ts';
import { secretOutput } from './providers.ts';
import { listen } from './server.ts';

/** How often a running clock catches up with the real one, in milliseconds. */
const TICK = 100;

export interface SandboxOptions extends Omit<CloudOptions, 'url'> {
  /** 0 takes any free port. */
  port: number;
  /**
   * Whether the clock keeps pace with the real one. If not, it stands still until it is advanced.
   */
  running?: boolean;
  /** Each secret's values, oldest first. */
  secrets?: Record<string, string[]>;
  /**
   * Read again for each preview of its templates. The stack keeps the catalog that it was
   * synthesized with.
   */
  catalogFile?: string;
  /**
   * Is offered each request that is not for AWS. What it does not answer goes to the stack's API.
   */
  pages?: (request: HttpRequest) => HttpReply | undefined;
}

export interface Sandbox {
  url: string;
  cloud: Cloud;
  stop(): Promise<void>;
}

/** Runs a synthesized Postroom stack on one loopback port. */
export async function startSandbox(
  assembly: Assembly,
  { port, running, secrets = {}, catalogFile, pages, ...options }: SandboxOptions,
): Promise<Sandbox> {
  const server = await listen(port);
  let cloud: Cloud;
  try {
    cloud = new Cloud(assembly, { ...options, url: server.url });
  } catch (error) {
    await server.close();
    throw error;
  }
  const { clock, resources } = cloud.world;
  for (const [name, values] of Object.entries(secrets)) {
    cloud.secrets.reset(resources.outputs[secretOutput(name)] ?? '', values);
  }
  const control = new Control(cloud, catalogFile);

  let lastTick = Date.now();
  const keepPace = (): void => {
    const elapsed = running ? Math.max(0, Date.now() - lastTick) : 0;
    lastTick += elapsed;
    void clock.advance(elapsed);
  };
  const ticker = running ? setInterval(keepPace, TICK) : undefined;
  await clock.advance(0);

  server.serve = async (request: HttpRequest): Promise<HttpReply> => {
    keepPace();
    if (request.path.startsWith('/_sandbox')) return control.serve(request);
    if (isAwsRequest(request)) return cloud.endpoint.serve(request);
    return pages?.(request) ?? clock.until(cloud.api.serve(request));
  };
  return {
    url: server.url,
    cloud,
    async stop() {
      clearInterval(ticker);
      clock.stop();
      await server.close();
    },
  };
}
