import type { Command } from 'commander';
import { suggestion } from '../../../base/suggestion.ts';
import { counted } from '../../../base/words.ts';
import type { Api, Evidence } from '../../../client/api.ts';
import { Refusal } from './refusal.ts';

export interface Narrowing {
  type?: string;
  campaign?: string;
  reason?: string;
}

export const withNarrowing = (command: Command): Command =>
  command
    .option('--type <type>', 'only those of this type')
    .option('--campaign <campaign>', 'only those of this campaign')
    .option('--reason <reason>', 'only those with this reason');

export const isNarrowed = ({ type, campaign, reason }: Narrowing): boolean =>
  (type ?? campaign ?? reason) !== undefined;

const FAILURES = [
  'provider_rejected',
  'render_error',
  'retries_exhausted',
  'expired',
  'type_removed',
];

/** An unconfirmed notification with any other reason was stopped on purpose, as by a cancel or an opt-out. */
export const MISHAPS = [
  ...FAILURES,
  'receipts_behind',
  'no_witness_possible',
  'no_receipts',
  'over_the_cap',
];

const REASONS = {
  held: ['approval_required', 'loop_guard'],
  failed: FAILURES,
  unconfirmed: MISHAPS,
};

function demandKnown(word: string | undefined, what: string, known: string[]): void {
  if (word !== undefined && !known.includes(word))
    throw new Refusal(
      `"${word}" is not ${what}.${suggestion(word, known) || ` There are ${known.join(', ')}.`}`,
    );
}

/** The status index is the small one, so the rest is sifted here. */
export async function* inStatus(
  api: Api,
  statuses: (keyof typeof REASONS)[],
  narrowing: Narrowing,
): AsyncGenerator<Evidence> {
  const names = ['type', 'campaign', 'reason'] as const;
  const unseen = { ...narrowing };
  for (const status of statuses) {
    for await (const one of api.listNotifications({ status, pageSize: 100 })) {
      for (const name of names) if (unseen[name] === one[name]) unseen[name] = undefined;
      if (names.every((name) => narrowing[name] === undefined || narrowing[name] === one[name]))
        yield one;
    }
  }
  // Only now, since a type that has left the catalog may still have notifications.
  const { type, campaign, reason } = unseen;
  demandKnown(reason, `a reason for a ${statuses.join(' or ')} notification`, [
    ...new Set(statuses.flatMap((status) => REASONS[status])),
  ]);
  if (type !== undefined)
    demandKnown(
      type,
      'a type in the deployed catalog',
      (await api.getCatalog()).types.map(({ name }) => name),
    );
  if (campaign !== undefined && !(await api.getCampaign(campaign)))
    throw new Refusal(`There is no campaign "${campaign}".`);
}

/** Keeps only the ids, and says what they are, such as "3 notifications (2 order_paid, 1 receipt)". */
export async function gather(
  source: AsyncIterable<Evidence>,
  keep = (_: Evidence): boolean => true,
): Promise<[string[], string]> {
  const [ids, types] = [[] as string[], new Map<string, number>()];
  for await (const one of source) {
    if (!keep(one)) continue;
    ids.push(one.notification_id);
    types.set(one.type, (types.get(one.type) ?? 0) + 1);
  }
  return [
    ids,
    `${counted(ids.length, 'notification')} (${[...types].map(([type, count]) => `${count} ${type}`).join(', ')})`,
  ];
}
