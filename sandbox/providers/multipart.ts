// Reads a multipart/form-data body, after RFC 7578.

import type { HttpRequest } from '../aws/protocol.ts';

export interface Part {
  name: string;
  filename?: string;
  type: string;
  bytes: Buffer;
}

const CONTENT_TYPE = /^multipart\/form-data; *boundary="?([^"]{1,70})"?$/;

const DISPOSITION_LINE =
  /Content-Disposition: form-data; name="([^"\r\n]+)"(?:; filename="([^"\r\n]+)")?\r\n/;
const TYPE_LINE = /Content-Type: ([^\r\n]+)\r\n/;
const PART_HEAD = new RegExp(`^\r\n${DISPOSITION_LINE.source}(?:${TYPE_LINE.source})?\r\n`, 'i');

/** Nothing, if the body is not well formed. */
export function partsOf({ headers, body }: HttpRequest): Part[] | undefined {
  const [, boundary] = CONTENT_TYPE.exec(headers['content-type'] ?? '') ?? [];
  if (!boundary) return undefined;
  // Latin-1 has one character for each byte, so a file's bytes survive being split as text.
  const chunks = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1);
  const ending = chunks.pop();
  if (!ending?.startsWith('--')) return undefined;
  const parts: Part[] = [];
  for (const chunk of chunks) {
    const [head, name, filename, type = 'text/plain'] = PART_HEAD.exec(chunk) ?? [];
    if (!head || !name) return undefined;
    const bytes = Buffer.from(chunk.slice(head.length), 'latin1');
    parts.push({
      name,
      filename: filename && Buffer.from(filename, 'latin1').toString(),
      type,
      bytes,
    });
  }
  return parts;
}
