import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { compileFunction } from 'node:vm';
import type { Timer } from '../scheduler.ts';
import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import { lookup } from './dns.ts';
import { requestOver, type Transport } from './wire.ts';

const load = createRequire(import.meta.url);

/** The names that a bundle takes from us rather than from Node. They are its only ways to the clock, to chance and to the outside. */
const SUPPLIED = [
  'module',
  'exports',
  'require',
  'process',
  'console',
  'Date',
  'Math',
  'setTimeout',
  'clearTimeout',
  'AbortSignal',
  'fetch',
  'Response',
] as const;

const SEALED = new Set([
  'net',
  'tls',
  'dgram',
  'http2',
  'child_process',
  'worker_threads',
  'cluster',
]);

type Compiled = (...supplied: unknown[]) => void;

/** By source text. Functions and sandboxes that run the same file share its code, and what V8 has learned of it, but no state. */
const COMPILED = new Map<string, Compiled>();

function compile(filename: string): Compiled {
  const source = readFileSync(filename, 'utf8');
  const code =
    COMPILED.get(source) ?? (compileFunction(source, [...SUPPLIED], { filename }) as Compiled);
  COMPILED.set(source, code);
  return code;
}

/** A function's files. Each is compiled when an instance first asks for it. */
export class Bundle {
  readonly entry: string;
  /** Those that an instance asked for after it had started. */
  readonly readLate = new Set<string>();
  readonly #compiled = new Map<string, Compiled>();
  readonly #folder: string;

  constructor(folder: string, entry: string) {
    this.#folder = folder;
    this.entry = entry;
  }

  file(name: string): Compiled {
    const code = this.#compiled.get(name) ?? compile(join(this.#folder, name));
    this.#compiled.set(name, code);
    return code;
  }
}

export interface Surroundings {
  env: Record<string, string>;
  transport: Transport;
  fetch(url: URL): Promise<Response>;
  log(line: string): void;
}

/** One execution environment: a fresh evaluation of the bundle, with module state of its own. */
export class Instance {
  alive = true;
  readonly exports: Json;

  constructor(
    bundle: Bundle,
    { clock, random }: World,
    { env, transport, fetch, log }: Surroundings,
  ) {
    const setTimeout = (run: (...args: unknown[]) => void, delay = 0, ...args: unknown[]): Timer =>
      Object.assign(
        clock.after(delay, () => this.alive && run(...args)),
        { unref: () => {} },
      );
    const clearTimeout = (timer?: Timer): void => timer?.cancel?.();
    const stdout = new Writable({
      decodeStrings: false,
      write(chunk, _, done): void {
        log(String(chunk).trimEnd());
        done();
      },
    });
    const { platform, arch, version, versions, nextTick, hrtime } = process;
    const ownProcess = {
      env,
      stdout,
      stderr: stdout,
      platform,
      arch,
      version,
      versions,
      nextTick,
      hrtime,
      cwd: () => env.LAMBDA_TASK_ROOT,
      emitWarning: log,
    };

    const absent = (): Promise<never> =>
      Promise.reject(Object.assign(new Error('no such file'), { code: 'ENOENT' }));
    const replaced: Record<string, () => object> = {
      process: () => ownProcess,
      dns: () => ({ lookup }),
      timers: () => ({ setTimeout, clearTimeout }),
      crypto: () => ({
        ...load('node:crypto'),
        randomBytes: random.bytes,
        randomUUID: random.uuid,
      }),
      http: () => ({
        ...load('node:http'),
        request: requestOver('http:', transport),
        get: undefined,
      }),
      https: () => ({
        ...load('node:https'),
        request: requestOver('https:', transport),
        get: undefined,
      }),
      // The SDK looks for ~/.aws this way. Lambda has none, and the developer's own must not be read.
      'fs/promises': () => ({ readFile: absent }),
    };
    const require = (id: string): object => {
      if (id.startsWith('./')) return evaluate(id.slice(2));
      const name = id.replace(/^node:/, '');
      return SEALED.has(name) ? {} : (replaced[name]?.() ?? load(`node:${name}`));
    };

    class OwnDate extends Date {
      constructor(...args: Json[]) {
        super(...((args.length > 0 ? args : [clock.now]) as [number]));
      }
      static override now(): number {
        return clock.now;
      }
    }
    const timeout = (delay: number): AbortSignal => {
      const controller = new AbortController();
      setTimeout(
        () =>
          controller.abort(
            new DOMException('The operation was aborted due to timeout', 'TimeoutError'),
          ),
        delay,
      );
      return controller.signal;
    };

    // Encoding a form that holds a file takes real turns, in which the clock must not run on.
    class OwnResponse extends Response {
      override arrayBuffer = (): Promise<ArrayBuffer> =>
        clock.instantly(Response.prototype.arrayBuffer.call(this));
    }

    const shared = {
      require,
      process: ownProcess,
      console: new (load('node:console').Console)(stdout),
      Date: OwnDate,
      Math: Object.create(Math, { random: { value: random.fraction } }),
      setTimeout,
      clearTimeout,
      AbortSignal: { timeout },
      Response: OwnResponse,
      fetch: (url: string | URL) => fetch(new URL(url)),
    };
    const modules = new Map<string, { exports: object }>();
    let started = false;
    function evaluate(file: string): object {
      const known = modules.get(file);
      if (known) return known.exports;
      if (started) bundle.readLate.add(file);
      const module = { exports: {} };
      modules.set(file, module);
      const supplied = { ...shared, module, exports: module.exports };
      bundle.file(file)(...SUPPLIED.map((name) => supplied[name]));
      return module.exports;
    }
    this.exports = evaluate(bundle.entry);
    started = true;
  }
}
