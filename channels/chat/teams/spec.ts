import type { ProviderSpec } from '../../provider.ts';
import { chatDevice } from '../device.ts';

/** A Teams channel takes posts through a Power Automate workflow. `sig` is the URL's secret. */
function isWorkflow({ host, pathname, searchParams }: URL): boolean {
  return (
    host.endsWith('.environment.api.powerplatform.com') &&
    /\/workflows\/.+\/paths\/invoke\/?$/.test(pathname) &&
    searchParams.has('sig')
  );
}

export const teams = {
  name: 'teams',
  channel: 'chat',
  device: chatDevice(
    'teams',
    isWorkflow,
    "must be a workflow's whole address: https://….environment.api.powerplatform.com/…&sig=…",
  ),
} as const satisfies ProviderSpec;
