import type { Adapter, OpenAdapter } from '../../channels/adapter.ts';
import { open as openSes } from '../../channels/email/ses/send.ts';
import type { SesSettings } from '../../channels/email/ses/spec.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { ProviderSettings } from '../../core/stack/providers.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { handleOfUser } from '../ledger/ledger.ts';
import { secretValue } from '../runtime/secret.ts';

/** SES is part of a cold start. Any other adapter is loaded when it is first used. */
export function openAdapter(settings: ProviderSettings, ledger: Ledger): Adapter {
  if (settings.kind === 'ses') return openSes(settings as ProviderSettings & SesSettings);
  let loading: Promise<Adapter> | undefined;
  return {
    async prepare(message) {
      loading ??= load(settings, ledger);
      const adapter = await loading;
      return adapter.prepare(message);
    },
  };
}

async function load(settings: ProviderSettings, ledger: Ledger): Promise<Adapter> {
  const { channel, name } = providerSpec(settings.kind);
  // The bundler includes every file that this path could name.
  const { open }: { open: OpenAdapter } = await import(`../../channels/${channel}/${name}/send.ts`);
  const { poster } = await import('../runtime/post.ts');
  return open(settings, {
    post: poster(),
    secret: () => secretValue(settings.secret ?? ''),
    addToInbox: (userId, notification, text) =>
      ledger.inbox.add(handleOfUser(userId), notification, text),
  });
}
