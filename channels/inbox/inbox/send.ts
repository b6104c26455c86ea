import type { OpenAdapter } from '../../adapter.ts';
import { acceptedAs } from '../../adapter.ts';

export const open: OpenAdapter = (_settings, tools) => ({
  async prepare({ notification, to, parts }) {
    const text = {
      title: parts.title ?? '',
      body: parts.body || undefined,
      url: parts.url || undefined,
    };
    return async () => {
      try {
        await tools.addToInbox(to, notification, text);
        return acceptedAs(notification.id);
      } catch (error) {
        return { kind: 'unknown', code: (error as Error).name };
      }
    };
  },
});
