import { owners } from '../../../lambdas/ledger/keys.ts';
import type { Ledger } from '../../../lambdas/ledger/ledger.ts';
import type { Provider } from '../../adapter.ts';

/** Writes to the ledger. Adding is idempotent, so an unknown outcome can always be tried again. */
export const inbox = (ledger: Ledger): Provider => ({
  prepare:
    async ({ notification, to, parts: { title = '', body, url } }) =>
    async () => {
      try {
        await ledger.inbox.add(owners.user(to), notification, {
          title,
          body: body || undefined,
          url: url || undefined,
        });
        return { kind: 'accepted', providerMessageId: notification.id };
      } catch (error) {
        return { kind: 'unknown', code: (error as Error).name };
      }
    },
});
