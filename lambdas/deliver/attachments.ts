import type { Attachment } from '../../channels/adapter.ts';
import { CALL_DEADLINE } from '../../channels/adapter.ts';
import { type AttachmentReference, MAX_ATTACHED_BYTES } from '../../core/events/attachment.ts';

/** Gives the files, or why the mail can never have them. Passing trouble is thrown. */
export type ReadAttachments = (references: AttachmentReference[]) => Promise<Attachment[] | string>;

/** A name goes into a header, where a quote, a slash or a control character could mean something else. */
const nameOf = ({ filename, key }: AttachmentReference): string =>
  (filename ?? key.replace(/.*\//s, ''))
    .replace(/[\p{Cc}\p{Cf}"\\/]/gu, '_')
    .slice(-200)
    .toWellFormed();

export function attachmentsIn(Bucket: string | undefined): ReadAttachments {
  // Loaded on first use, so that mail without attachments does not pay for it at a cold start.
  const load = async () => {
    const { S3Client, GetObjectCommand } = await import('./s3.ts');
    const s3 = new S3Client();
    return (Key: string, abortSignal: AbortSignal) =>
      s3.send(new GetObjectCommand({ Bucket, Key }), { abortSignal });
  };
  let loaded: ReturnType<typeof load> | undefined;

  return async (references) => {
    loaded ??= load();
    const [get, deadline] = [await loaded, AbortSignal.timeout(CALL_DEADLINE)];
    const files: Attachment[] = [];
    let bytes = 0;
    for (const [index, reference] of references.entries()) {
      const which = `attachments[${index}]`;
      if (!Bucket || (reference.bucket ?? Bucket) !== Bucket)
        return `${which} is not in the attachmentsBucket`;
      const object = await get(reference.key, deadline).catch((error: Error) => {
        // Without the right to list a bucket, a missing object is denied too.
        if (['NoSuchKey', 'AccessDenied', 'InvalidObjectState'].includes(error.name))
          return error.name;
        throw error;
      });
      if (typeof object === 'string') return `${which} is missing or cannot be read (${object})`;
      bytes += object.ContentLength ?? 0;
      if (bytes > MAX_ATTACHED_BYTES) {
        (object.Body as { destroy(): void }).destroy();
        return `The attachments come to more than ${MAX_ATTACHED_BYTES / 2 ** 20} MB`;
      }
      const contentType =
        /^[\w.+-]+\/[\w.+-]+/.exec(object.ContentType ?? '')?.[0] ?? 'application/octet-stream';
      files.push({
        filename: nameOf(reference),
        contentType,
        bytes: Buffer.from((await object.Body?.transformToByteArray()) ?? []),
      });
    }
    return files;
  };
}
