// Which providers a stack has.

import { PROVIDER_SPECS } from '../channels/list.ts';
import type { SmsOptions } from '../channels/sms/sms/spec.ts';
import type { Channel } from '../channels/specs.ts';
import { CHANNELS, PROVIDERS, providerSpec } from '../channels/specs.ts';
import type { CompiledCatalog, Type } from '../core/catalog/compiled.ts';
import { usesChannel } from '../core/catalog/compiled.ts';
import type { Class } from '../core/notification/classes.ts';
import { Provider } from './provider.ts';

export const channelOfProvider = ({ kind }: Provider): Channel => providerSpec(kind).channel;

export const carries = (provider: Provider, klass: Class): boolean =>
  provider.classes?.includes(klass) ?? true;

export const isSms = (provider: Provider): provider is Provider & SmsOptions =>
  provider.kind === 'sms';

/** Those that the catalog has a use for, in the order in which they are tried. */
export function providersInUse(catalog: CompiledCatalog, given: Provider[]): Provider[] {
  const kinds = given.map(({ kind }) => kind);
  const repeated = kinds.find((kind, index) => kinds.indexOf(kind) < index);
  if (repeated) throw new Error(`providers lists ${repeated} twice`);

  const hasMailer = given.some((provider) => channelOfProvider(provider) === 'email');
  const defaultMailer = hasMailer ? [] : [Provider.ses()];
  const needingNoSetUp = PROVIDERS.filter((spec) => !spec.configure);
  const all = [...defaultMailer, ...given, ...needingNoSetUp.map(({ name }) => ({ kind: name }))];
  for (const type of catalog.types) checkServed(type, all);
  return all.filter(
    (provider) => provider.kind === 'ses' || usesChannel(catalog, channelOfProvider(provider)),
  );
}

/** Throws if one of the type's channels has no provider for its class. */
function checkServed(type: Type, providers: Provider[]): void {
  const served = providers.filter((one) => carries(one, type.class)).map(channelOfProvider);
  const channel = CHANNELS.find((one) => type.channels[one] && !served.includes(one));
  if (!channel) return;
  const methods = Object.entries(PROVIDER_SPECS)
    .filter(([, spec]) => spec.channel === channel)
    .map(([method]) => `Provider.${method}`);
  const cure = channel === 'email' ? `one for the ${type.class} class` : methods.join(' or ');
  throw new Error(
    `The type ${type.name} sends by ${channel}, and nothing in providers does. Add ${cure}`,
  );
}
