import type { Checked } from '../base/problem.ts';
import type { Receipt } from './receipt.ts';

/** One request to `POST /v1/feeds/{name}`. */
export interface FeedRequest {
  body: Buffer;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  now: number;
}

/** A provider whose reports are checked with one secret, or one public key. */
export interface SignedFeed {
  /** What is wrong whatever the secret, as a 401's `detail`: a missing header, or a stale time. */
  fault?(request: FeedRequest): string | undefined;
  /** Never throws, whatever the secret or the request. */
  verify(secret: string, request: FeedRequest): boolean;
  /** `json` is the parsed body. */
  read(json: unknown, request: FeedRequest): Checked<Receipt[]>;
}
