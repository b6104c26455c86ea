import type { GetObjectCommandOutput } from '@aws-sdk/client-s3';
import type { Attachment } from '../../channels/adapter.ts';
import { CALL_DEADLINE } from '../../channels/adapter.ts';
import { contentTypeOf } from '../../channels/email/content-type.ts';
import { type AttachmentReference, MAX_ATTACHED_BYTES } from '../../core/events/attachment.ts';

/** The files, or why the mail can never have them. Passing trouble is thrown. */
export type AttachmentsRead = { files: Attachment[]; fault?: undefined } | { fault: string };

export type ReadAttachments = (references: AttachmentReference[]) => Promise<AttachmentsRead>;

type GetObject = (key: string, deadline: AbortSignal) => Promise<GetObjectCommandOutput>;

/** Without the right to list a bucket, a missing object is denied too. */
const UNREADABLE = ['NoSuchKey', 'AccessDenied', 'InvalidObjectState'];

export function attachmentsIn(bucket: string | undefined): ReadAttachments {
  let opening: Promise<GetObject> | undefined;
  return async (references) => {
    const stray = references.findIndex((one) => !bucket || (one.bucket ?? bucket) !== bucket);
    if (stray >= 0) return { fault: `attachments[${stray}] is not in the attachmentsBucket` };
    opening ??= openBucket(`${bucket}`);
    return readAll(await opening, references);
  };
}

/** The client is loaded on first use, so that a cold start does not pay for it. */
async function openBucket(Bucket: string): Promise<GetObject> {
  const { S3Client, GetObjectCommand } = await import('./s3.ts');
  const s3 = new S3Client();
  return (Key, abortSignal) => s3.send(new GetObjectCommand({ Bucket, Key }), { abortSignal });
}

async function readAll(
  getObject: GetObject,
  references: AttachmentReference[],
): Promise<AttachmentsRead> {
  const deadline = AbortSignal.timeout(CALL_DEADLINE);
  const files: Attachment[] = [];
  let totalBytes = 0;
  for (const [index, reference] of references.entries()) {
    let object: GetObjectCommandOutput;
    try {
      object = await getObject(reference.key, deadline);
    } catch (error) {
      const { name } = error as Error;
      if (!UNREADABLE.includes(name)) throw error;
      return { fault: `attachments[${index}] is missing or cannot be read (${name})` };
    }
    totalBytes += object.ContentLength ?? 0;
    if (totalBytes > MAX_ATTACHED_BYTES) {
      (object.Body as { destroy(): void }).destroy();
      return { fault: `The attachments come to more than ${MAX_ATTACHED_BYTES / 2 ** 20} MB` };
    }
    const bytes = Buffer.from((await object.Body?.transformToByteArray()) ?? []);
    files.push({
      filename: filenameOf(reference),
      contentType: contentTypeOf(object.ContentType),
      bytes,
    });
  }
  return { files };
}

const LONGEST_FILENAME = 200;

/**
 * A name goes into a header, where a quote, a slash or a control character could mean something.
 */
function filenameOf({ filename, key }: AttachmentReference): string {
  const name = filename ?? key.slice(key.lastIndexOf('/') + 1);
  const harmless = name.replace(/[\p{Cc}\p{Cf}"\\/]/gu, '_');
  return harmless.slice(-LONGEST_FILENAME).toWellFormed();
}
