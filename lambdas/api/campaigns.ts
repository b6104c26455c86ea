import { together } from '../../base/async.ts';
import { iso } from '../../base/time.ts';
import type { Campaign as Shown } from '../../core/api/replies.ts';
import { type Campaign, moved } from '../../core/policy/campaign.ts';
import { campaignKey } from '../ledger/keys.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, json, notFound, type Reply, type Request, refuse } from '../runtime/http.ts';
import { page, readPaging } from './paging.ts';

async function show(
  ledger: Ledger,
  { id, status, reason, inputs, round, createdAt, baseline }: Campaign,
): Promise<Shown> {
  const { counts, reactions } = await ledger.campaigns.totals(campaignKey(id), round);
  return {
    campaign: id,
    status,
    reason: reason ?? null,
    inputs: inputs ?? null,
    created_at: iso(createdAt),
    counts: Object.fromEntries(Object.entries(counts).filter(([, number]) => number > 0)),
    reactions,
    baseline: baseline ?? null,
  };
}

export async function listCampaigns(ledger: Ledger, request: Request): Promise<Reply> {
  const paging = readPaging(request);
  if (paging.problem) return refuse(paging.problem);
  const { items, cursor } = await ledger.campaigns.list(paging.value);
  return page(
    { items: await together(items.map((campaign) => show(ledger, campaign))), cursor },
    (shown) => shown,
  );
}

export async function getCampaign(ledger: Ledger, id: string): Promise<Reply> {
  const campaign = await ledger.campaigns.get(campaignKey(id));
  return campaign ? json(200, await show(ledger, campaign)) : notFound('campaign');
}

export async function moveCampaign(
  ledger: Ledger,
  id: string,
  status: Campaign['status'],
): Promise<Reply> {
  if (status === 'running' && !(await ledger.campaigns.get(campaignKey(id))))
    return notFound('campaign');
  const campaign = await ledger.campaigns.change(id, (latest) =>
    moved(latest, status, Date.now(), status === 'running' ? {} : { reason: 'operator' }),
  );
  return campaign.status === status
    ? json(200, await show(ledger, campaign))
    : conflict('The campaign was cancelled, and that is final');
}
