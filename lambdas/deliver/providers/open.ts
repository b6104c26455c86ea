import type { Provider } from '../../../channels/adapter.ts';
import type { ProviderSettings } from '../../../channels/providers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { ses } from './ses.ts';

/** All but SES are loaded on first use, so that a cold start pays only for what it sends. */
export function openProvider(settings: ProviderSettings, ledger: Ledger): Provider {
  if (settings.kind === 'ses') return ses(settings.configurationSet);
  let opened: Promise<Provider> | undefined;
  return {
    async prepare(message) {
      opened ??= import('./others.ts').then(({ openOther }) => openOther(settings, ledger));
      return (await opened).prepare(message);
    },
  };
}
