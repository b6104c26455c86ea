import { setTimeout as sleep } from 'node:timers/promises';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { AwsV4Signer } from 'aws4fetch';
import type { Problem } from '../base/problem.ts';
import { isLoopback } from './loopback.ts';
import { describe } from './transport.ts';

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface ApiOptions {
  /** The construct's `apiUrl`, or a sandbox's address. */
  url: string;
  /** @default the one in the URL, or else `AWS_REGION` */
  region?: string;
  /** @default the AWS SDK's usual ones; none for a sandbox */
  credentials?: Credentials | (() => Promise<Credentials>);
}

/** The API's refusal. `status` is 0 if it could not be reached. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly code: string;
  readonly field?: string;

  constructor({ status, code, detail, field }: Problem) {
    super(detail);
    this.status = status;
    this.code = code;
    this.field = field;
  }
}

const TRIES = 4;
/** API Gateway gives up after 30 seconds. */
const DEADLINE = 31_000;

/** A proxy or a wrong URL may answer with anything. */
function objectIn(text: string): object | undefined {
  try {
    const value = JSON.parse(text);
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Signed calls to the IAM routes. Every one of them is safe to repeat, so passing trouble is retried. */
export class Connection {
  readonly url: string;
  readonly #region?: string;
  readonly #credentials?: () => Promise<Credentials>;

  constructor({ url, region, credentials }: ApiOptions) {
    if (!/^https?:\/\/[^/]/.test(url ?? '') || !URL.canParse(url))
      throw new Error(`url must begin with https:// or http://; got ${url}`);
    this.url = url.replace(/\/+$/, '');
    this.#region = region ?? /\.execute-api\.([\w-]+)\./.exec(url)?.[1] ?? process.env.AWS_REGION;
    const given = credentials ?? (isLoopback(url) ? undefined : defaultProvider());
    this.#credentials = typeof given === 'object' ? async (): Promise<Credentials> => given : given;
    if (given && !this.#region)
      throw new Error(`Cannot tell the AWS region from ${url}. Give region, or set AWS_REGION`);
  }

  async request<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const { status, text } = await this.#call(
        method,
        path,
        body === undefined ? undefined : JSON.stringify(body),
      );
      const reply = objectIn(text);
      if (status === 204 || (status >= 200 && status < 300 && reply)) return reply as Reply;
      if (tries === TRIES || !(status === 0 || status === 429 || status >= 500))
        throw new ApiError(this.#problemIn(status, text));
      await sleep((0.5 + Math.random()) * 50 * 2 ** tries);
    }
  }

  async #call(
    method: string,
    path: string,
    body?: string,
  ): Promise<{ status: number; text: string }> {
    const plain = {
      url: this.url + path,
      method,
      body,
      headers: { 'content-type': 'application/json' },
    };
    const credentials = await this.#credentials?.();
    const { headers } = credentials
      ? await new AwsV4Signer({
          ...plain,
          ...credentials,
          service: 'execute-api',
          region: this.#region,
        }).sign()
      : plain;
    try {
      const response = await fetch(plain.url, {
        method,
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(DEADLINE),
      });
      return { status: response.status, text: await response.text() };
    } catch (error) {
      return { status: 0, text: describe(error as Error) };
    }
  }

  #problemIn(status: number, text: string): Problem {
    if (status === 0)
      return { status, code: 'unreachable', detail: `Cannot reach ${this.url}: ${text}` };
    const { code, detail, field } = (objectIn(text) ?? {}) as Partial<Problem>;
    if (code && detail) return { status, code, detail, field };
    const cure = status === 403 ? ' The caller needs grants.read or grants.operate.' : '';
    return {
      status,
      code: `http_${status}`,
      detail: `${this.url} answered ${status} ${text.slice(0, 200)}.${cure}`,
    };
  }
}
