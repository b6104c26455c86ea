import { existsSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { World } from '../world.ts';
import { AwsError, type Operations, RawReply } from './protocol.ts';

const TYPES: Record<string, string> = {
  '.pdf': 'application/pdf',
  '.txt': 'text/plain',
  '.csv': 'text/csv',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
};

/** The stack's bucket holds the files of a folder on this machine. */
export const s3Operations = ({ resources }: World, folder: string | undefined): Operations => ({
  GetObject({ Bucket, Key }, authorize) {
    const bucket = resources.all('S3::Bucket').find(({ ref }) => ref === Bucket);
    authorize('s3:GetObject', `${bucket?.arn}/${Key}`);
    const file = bucket && folder && !Key.split(/[\\/]/).includes('..') && join(folder, Key);
    // To a caller that may not list the bucket, S3 does not say that an object is missing.
    if (!file || !existsSync(file) || !statSync(file).isFile())
      throw new AwsError('AccessDenied', 'Access Denied', 403, { xml: true });
    const body = readFileSync(file);
    return new RawReply(
      {
        'content-type': TYPES[extname(file)] ?? 'binary/octet-stream',
        'content-length': `${body.length}`,
      },
      body,
    );
  },
});
