// Chooses notifications by their status, and by --type, --tenant, --campaign and --reason.

import type { Command } from 'commander';
import { suggestion } from '../../../base/suggestion.ts';
import { counted } from '../../../base/words.ts';
import type { Api, Evidence, InTenant } from '../../../client/api.ts';
import { tenantOption } from '../../terminal/options.ts';
import { Refusal } from './refusal.ts';

export interface Filters {
  type?: string;
  tenant?: string;
  campaign?: string;
  reason?: string;
}

const FILTER_NAMES = ['type', 'tenant', 'campaign', 'reason'] as const;

export const withFilters = (command: Command): Command =>
  command
    .option('--type <type>', 'only those of this type')
    .addOption(tenantOption('only those of this tenant; a campaign in a tenant needs it'))
    .option('--campaign <campaign>', 'only those of this campaign')
    .option('--reason <reason>', 'only those with this reason');

export const hasFilters = (filters: Filters): boolean =>
  FILTER_NAMES.some((name) => filters[name] !== undefined);

const FAILURES = [
  'provider_rejected',
  'render_error',
  'retries_exhausted',
  'expired',
  'type_removed',
];

/** With any other reason, an unconfirmed one was stopped on purpose, as by a cancel or opt-out. */
export const UNINTENDED_REASONS = [
  ...FAILURES,
  'receipts_behind',
  'no_witness_possible',
  'no_receipts',
  'over_the_cap',
];

const REASONS = {
  held: ['approval_required', 'loop_guard'],
  failed: FAILURES,
  unconfirmed: UNINTENDED_REASONS,
};

type Status = keyof typeof REASONS;

/** Asks the API by status, since that index is the small one, and applies the filters here. */
export async function* inStatus(
  api: Api,
  statuses: Status[],
  filters: Filters,
): AsyncGenerator<Evidence> {
  const unmatched = { ...filters };
  // Each tenant has campaigns of its own, so one that is named with no tenant has none.
  const wanted =
    filters.campaign === undefined ? filters : { ...filters, tenant: filters.tenant ?? null };
  const passes = (one: Evidence): boolean =>
    FILTER_NAMES.every((name) => wanted[name] === undefined || wanted[name] === one[name]);
  for (const status of statuses) {
    for await (const one of api.listNotifications({ status, pageSize: 100 })) {
      for (const name of FILTER_NAMES) {
        if (unmatched[name] === one[name] && name !== 'campaign') unmatched[name] = undefined;
      }
      if (!passes(one)) continue;
      unmatched.campaign = undefined;
      yield one;
    }
  }
  // Only a filter that matched nothing is checked, since a type that has left the catalog may
  // still have notifications.
  await refuseMisspelt(api, statuses, { ...unmatched, tenant: filters.tenant });
}

async function refuseMisspelt(api: Api, statuses: Status[], filters: Filters): Promise<void> {
  const { type, tenant, campaign, reason } = filters;
  if (reason !== undefined) {
    const reasons = new Set(statuses.flatMap((status) => REASONS[status]));
    demandKnown(reason, `a reason for a ${statuses.join(' or ')} notification`, [...reasons]);
  }
  if (type !== undefined) {
    const { types } = await api.getCatalog();
    const names = types.map(({ name }) => name);
    demandKnown(type, 'a type in the deployed catalog', names);
  }
  if (campaign !== undefined && !(await api.getCampaign(campaign, { tenant }))) {
    throw new Refusal(noSuchCampaign(campaign, tenant));
  }
}

export const noSuchCampaign = (id: string, tenant: InTenant['tenant']): string =>
  tenant === undefined
    ? `There is no campaign "${id}". One in a tenant needs --tenant.`
    : `There is no campaign "${id}" in the tenant ${tenant}.`;

function demandKnown(word: string, what: string, known: string[]): void {
  if (known.includes(word)) return;
  const advice = suggestion(word, known) || ` There are ${known.join(', ')}.`;
  throw new Refusal(`"${word}" is not ${what}.${advice}`);
}

/** Keeps only the ids, with a `summary` such as "3 notifications (2 order_paid, 1 receipt)". */
export async function collectIds(
  source: AsyncIterable<Evidence>,
  keep = (_: Evidence): boolean => true,
): Promise<{ ids: string[]; summary: string }> {
  const ids: string[] = [];
  const countByType = new Map<string, number>();
  for await (const one of source) {
    if (!keep(one)) continue;
    ids.push(one.notification_id);
    countByType.set(one.type, (countByType.get(one.type) ?? 0) + 1);
  }
  const types = [...countByType].map(([type, count]) => `${count} ${type}`).join(', ');
  return { ids, summary: `${counted(ids.length, 'notification')} (${types})` };
}
