import type { ProviderSpec } from '../../provider.ts';
import { chatDevice } from '../device.ts';

/** Discord's test builds and its former name give out URLs on hosts of their own. */
const HOST = /^((ptb|canary)\.)?discord(app)?\.com$/;

/** It ends with the token. With /slack or /github after that, it would take another body. */
const PATH = /^\/api(\/v\d+)?\/webhooks\/\d+\/[\w-]+$/;

export const discord = {
  name: 'discord',
  channel: 'chat',
  device: chatDevice(
    'discord',
    ({ host, pathname }) => HOST.test(host) && PATH.test(pathname),
    "must be a webhook's address: https://discord.com/api/webhooks/<id>/<token>",
  ),
} as const satisfies ProviderSpec;
