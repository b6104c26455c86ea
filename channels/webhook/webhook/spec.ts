import { randomBytes } from 'node:crypto';
import * as v from 'valibot';
import { isWebhookUrl } from '../../../base/public-address.ts';
import { described } from '../../../base/shape.ts';
import { isUsableSecret } from '../../../base/standard-webhooks.ts';
import type { ProviderSpec } from '../../provider.ts';
import { ALWAYS, DeviceText } from '../../provider.ts';

export const WEBHOOK_RULE =
  'must be an https address on a public host, with no user name or password, ' +
  'of up to 2,000 characters';

const Secret = v.pipe(
  DeviceText,
  v.check(isUsableSecret, 'must be whsec_ and then at least 24 bytes in base64'),
);

const Registration = v.strictObject({
  kind: v.literal('webhook'),
  url: v.pipe(DeviceText, v.check(isWebhookUrl, WEBHOOK_RULE)),
  secret: described('Default: the one that it has, or a new one', v.optional(Secret)),
});
type Registration = v.InferOutput<typeof Registration>;

export type Endpoint = Required<Registration>;

function withSecret(given: Registration, old: Endpoint | undefined): Endpoint {
  const secret = given.secret ?? old?.secret ?? `whsec_${randomBytes(32).toString('base64')}`;
  return { ...given, secret };
}

export const webhookProvider = {
  name: 'webhook',
  channel: 'webhook',
  // A receiver knows a repeat by its webhook-id.
  idempotentFor: ALWAYS,
  device: { schema: Registration, address: 'url', toStored: withSecret },
} as const satisfies ProviderSpec;
