import type { ChannelSpec } from '../channel.ts';
import { excessInNote, Note } from '../note.ts';

/** Push services take 4,096 bytes. Encryption, or FCM's own fields, use the rest. */
const MOST_BYTES = 3000;

const UNSAFE_SCHEMES = ['', 'javascript:', 'vbscript:', 'data:', 'blob:', 'file:'];

/** A push message may lead into an app, under the app's own scheme. */
const allowsScheme = (scheme: string): boolean => !UNSAFE_SCHEMES.includes(scheme);

export const push = {
  description: "A message to each of the user's devices",
  label: 'Push notifications',
  templates: Note,
  reaches: 'devices',
  quietHours: 'all',
  retries: 'prompt',
  excessIn: (parts) => excessInNote(parts, { channel: 'push', bytes: MOST_BYTES, allowsScheme }),
} as const satisfies ChannelSpec;
