import type { ProviderSpec } from '../../provider.ts';
import { ALWAYS } from '../../provider.ts';

export const inboxProvider = {
  name: 'inbox',
  channel: 'inbox',
  // The ledger adds a notification's item only once.
  idempotentFor: ALWAYS,
} as const satisfies ProviderSpec;
