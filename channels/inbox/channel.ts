import type { ChannelSpec } from '../channel.ts';
import { excessInNote, Note } from '../note.ts';

const allowsScheme = (scheme: string): boolean => scheme === 'http:' || scheme === 'https:';

export const inbox = {
  description: "An item in the app's inbox",
  label: 'In the app',
  templates: Note,
  reaches: 'user',
  quietHours: 'never',
  retries: 'prompt',
  excessIn: (parts) => excessInNote(parts, { channel: 'inbox', bytes: 8000, allowsScheme }),
} as const satisfies ChannelSpec;
