import type { ProviderSpec } from '../../provider.ts';

export interface SesSettings {
  /** The lane's own, which the construct makes. */
  configurationSet: string;
}

export const ses = {
  name: 'ses',
  channel: 'email',
  receipts: 'topic',
  sink: 'success@simulator.amazonses.com',
  configure: (): object => ({}),
} as const satisfies ProviderSpec;
