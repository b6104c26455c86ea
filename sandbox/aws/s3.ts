import { existsSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { World } from '../world.ts';
import { AwsError, type Operations, RawReply } from './protocol.ts';

const CONTENT_TYPES: Record<string, string> = {
  '.pdf': 'application/pdf',
  '.txt': 'text/plain',
  '.csv': 'text/csv',
  '.ics': 'text/calendar; method=REQUEST',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
};

/** Nothing, if the key names no file inside the folder. */
function fileIn(folder: string, key: string): string | undefined {
  if (key.split(/[\\/]/).includes('..')) return undefined;
  const file = join(folder, key);
  return existsSync(file) && statSync(file).isFile() ? file : undefined;
}

/** The stack's bucket holds the files of a folder on this machine. */
export const s3Operations = ({ resources }: World, folder: string | undefined): Operations => ({
  GetObject({ Bucket, Key }, authorize) {
    const bucket = resources.all('S3::Bucket').find(({ ref }) => ref === Bucket);
    authorize('s3:GetObject', `${bucket?.arn}/${Key}`);
    const file = bucket && folder ? fileIn(folder, Key) : undefined;
    // To a caller that may not list the bucket, S3 does not say that an object is missing.
    if (!file) throw new AwsError('AccessDenied', 'Access Denied', 403, { xml: true });
    const body = readFileSync(file);
    const headers = {
      'content-type': CONTENT_TYPES[extname(file)] ?? 'binary/octet-stream',
      'content-length': `${body.length}`,
    };
    return new RawReply(headers, body);
  },
});
