import type { Checked } from '../base/problem.ts';
import type { Receipt } from './receipt.ts';

/** One request to `POST /v1/feeds/{name}`. */
export interface Posted {
  body: Buffer;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  now: number;
}

/** A provider whose reports are checked with one secret, or one public key. */
export interface SignedFeed {
  /** What is wrong whatever the secret: a missing header, or a stale time. It is the `detail` of a 401. */
  fault?(posted: Posted): string | undefined;
  /** Never throws, whatever the secret or the request. */
  verify(secret: string, posted: Posted): boolean;
  /** `json` is the parsed body. */
  read(json: unknown, posted: Posted): Checked<Receipt[]>;
}
