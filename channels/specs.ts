// How the rest of the code asks about channels and providers.
import type { ChannelSpec } from './channel.ts';
import { CHANNEL_SPECS, PROVIDER_SPECS } from './list.ts';
import type { ProviderSpec } from './provider.ts';

export type Channel = keyof typeof CHANNEL_SPECS;
export const CHANNELS = Object.keys(CHANNEL_SPECS) as Channel[];

export const channelSpec = (channel: Channel): ChannelSpec => CHANNEL_SPECS[channel];

export const usesPhone = (channel: Channel): boolean => channelSpec(channel).reaches === 'phone';

/** Whether it posts to URLs that users have registered. */
export const usesEndpoints = (channel: Channel): boolean =>
  channelSpec(channel).reaches === 'endpoints';

/** Whether it goes to each of the user's devices. An endpoint is registered as a device too. */
export const usesDevices = (channel: Channel): boolean =>
  channelSpec(channel).reaches === 'devices' || usesEndpoints(channel);

/** The exact types of the specs, for deriving other types from. */
export type ListedProvider = (typeof PROVIDER_SPECS)[keyof typeof PROVIDER_SPECS];
export type ProviderName = ListedProvider['name'];
export type MailerName = Extract<ListedProvider, { channel: 'email' }>['name'];

type ListedSpec = ProviderSpec & { name: ProviderName; channel: Channel };

export const PROVIDERS: ListedSpec[] = Object.values(PROVIDER_SPECS);

const MAILER_SPECS = PROVIDERS.filter(({ channel }) => channel === 'email');
export const MAILERS = MAILER_SPECS.map(({ name }) => name as MailerName);

const PROVIDERS_BY_NAME = new Map<string, ListedSpec>(PROVIDERS.map((one) => [one.name, one]));

export function providerSpec(name: string): ListedSpec {
  const spec = PROVIDERS_BY_NAME.get(name);
  if (!spec) throw new Error(`There is no provider named ${name}`);
  return spec;
}
