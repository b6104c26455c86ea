import type { ProviderSpec } from '../../provider.ts';
import { excessInMail } from '../size.ts';

export interface SesSettings {
  /** The lane's own, which the construct makes. */
  configurationSet: string;
}

export const ses = {
  name: 'ses',
  channel: 'email',
  receipts: 'topic',
  sink: 'success@simulator.amazonses.com',
  excessIn: (parts) => excessInMail(parts, { provider: 'SES', megabytes: 40 }),
  configure: (): object => ({}),
} as const satisfies ProviderSpec;
