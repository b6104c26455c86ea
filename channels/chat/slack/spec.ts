import type { ProviderSpec } from '../../provider.ts';
import { chatDevice } from '../device.ts';

const HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com'];

/** A workflow's URL is on the same host, under /triggers/, and takes another kind of body. */
const isIncomingWebhook = ({ host, pathname }: URL): boolean =>
  HOSTS.includes(host) && pathname.startsWith('/services/');

export const slack = {
  name: 'slack',
  channel: 'chat',
  device: chatDevice(
    'slack',
    isIncomingWebhook,
    "must be an incoming webhook's address: https://hooks.slack.com/services/…",
  ),
} as const satisfies ProviderSpec;
