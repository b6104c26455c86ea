// Chooses notifications by their status, and by --type, --campaign and --reason.

import type { Command } from 'commander';
import { suggestion } from '../../../base/suggestion.ts';
import { counted } from '../../../base/words.ts';
import type { Api, Evidence } from '../../../client/api.ts';
import { Refusal } from './refusal.ts';

export interface Filters {
  type?: string;
  campaign?: string;
  reason?: string;
}

const FILTER_NAMES = ['type', 'campaign', 'reason'] as const;

export const withFilters = (command: Command): Command =>
  command
    .option('--type <type>', 'only those of this type')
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
  const passes = (one: Evidence): boolean =>
    FILTER_NAMES.every((name) => filters[name] === undefined || filters[name] === one[name]);
  for (const status of statuses) {
    for await (const one of api.listNotifications({ status, pageSize: 100 })) {
      for (const name of FILTER_NAMES) {
        if (unmatched[name] === one[name]) unmatched[name] = undefined;
      }
      if (passes(one)) yield one;
    }
  }
  // Only a filter that matched nothing is checked, since a type that has left the catalog may
  // still have notifications.
  await refuseMisspelt(api, statuses, unmatched);
}

async function refuseMisspelt(api: Api, statuses: Status[], filters: Filters): Promise<void> {
  const { type, campaign, reason } = filters;
  if (reason !== undefined) {
    const reasons = new Set(statuses.flatMap((status) => REASONS[status]));
    demandKnown(reason, `a reason for a ${statuses.join(' or ')} notification`, [...reasons]);
  }
  if (type !== undefined) {
    const { types } = await api.getCatalog();
    const names = types.map(({ name }) => name);
    demandKnown(type, 'a type in the deployed catalog', names);
  }
  if (campaign !== undefined && !(await api.getCampaign(campaign))) {
    throw new Refusal(`There is no campaign "${campaign}".`);
  }
}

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
