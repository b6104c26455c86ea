import type { Excess, Parts } from '../templates.ts';

const MEGABYTE = 1_000_000;

/** Base64 writes 57 bytes as a line of 78. */
const ENCODING_GROWTH = 78 / 57;

interface MailLimits {
  provider: string;
  /** For the whole mail, once it is encoded. */
  megabytes: number;
  longestSubject?: number;
}

/** The text and the HTML may each take half, since a text part may yet be made from the HTML. */
export function excessInMail(parts: Parts, limits: MailLimits): Excess | undefined {
  const { provider, megabytes, longestSubject = Number.POSITIVE_INFINITY } = limits;
  const { length } = parts.subject ?? '';
  if (length > longestSubject) {
    const cause = `comes to ${length} characters, and ${provider} takes ${longestSubject}`;
    return { part: 'subject', cause };
  }
  const most = (megabytes * MEGABYTE) / ENCODING_GROWTH / 2;
  const inMegabytes = (bytes: number): string => `${(bytes / MEGABYTE).toFixed(1)} MB`;
  for (const part of ['subject', 'text', 'html']) {
    const bytes = Buffer.byteLength(parts[part] ?? '');
    if (bytes <= most) continue;
    const limit = `${provider} has room for ${inMegabytes(most)}`;
    return { part, cause: `comes to ${inMegabytes(bytes)}, and ${limit}` };
  }
  return undefined;
}
