import * as v from 'valibot';
import { described } from '../../base/shape.ts';

export const MAX_ATTACHMENTS = 10;
/** In all. Base64 makes this about 10 MB, which is the most that Postmark takes. */
export const MAX_ATTACHED_BYTES = 7 * 1024 * 1024;

/** S3's limit. */
const MAX_KEY_BYTES = 1024;

function isObjectKey(key: string): boolean {
  if (!key.isWellFormed() || Buffer.byteLength(key) > MAX_KEY_BYTES) return false;
  if (key.startsWith('s3://')) return false;
  const steps = key.split('/');
  const namesFolder = steps.at(-1) === '';
  return !namesFolder && !steps.includes('.') && !steps.includes('..');
}

const Key = v.pipe(
  v.string(),
  v.check(
    isObjectKey,
    'must be the key of one object, with no s3:// and no "." or ".." between slashes',
  ),
);

export const AttachmentReference = v.strictObject({
  bucket: described(
    "If given, it must be the construct's attachmentsBucket",
    v.optional(v.string()),
  ),
  key: Key,
  filename: described(
    "Default: the key's last part",
    v.optional(v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(200))),
  ),
});
export type AttachmentReference = v.InferOutput<typeof AttachmentReference>;
