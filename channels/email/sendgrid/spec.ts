import type { ProviderSpec, Region, WithSecret } from '../../provider.ts';
import { checkedRegion } from '../../provider.ts';

export interface SendgridOptions extends WithSecret {
  /** @default us */
  readonly region?: Region;
}

export interface SendgridSettings {
  region: Region;
}

export const sendgrid = {
  name: 'sendgrid',
  channel: 'email',
  receipts: 'feed',
  // The Event Webhook's verification key.
  feedSecret: 'theirs',
  sink: 'probe@sink.sendgrid.net',
  configure: ({ secret, region }: SendgridOptions): SendgridSettings & WithSecret => ({
    secret,
    region: checkedRegion('sendgrid', region),
  }),
} as const satisfies ProviderSpec;
