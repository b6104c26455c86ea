import { together } from '../../base/async.ts';
import { iso } from '../../base/time.ts';
import type { Campaign as ShownCampaign } from '../../core/api/replies.ts';
import type { Campaign } from '../../core/policy/campaign.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, notFound, type Refusal } from '../runtime/http.ts';
import type { ApiAnswer } from './answer.ts';
import { nextCursor } from './paging.ts';

async function showCampaign(ledger: Ledger, campaign: Campaign): Promise<ShownCampaign> {
  const { counts, reactions } = await ledger.campaignCounts.totals(campaign);
  return {
    campaign: campaign.id,
    status: campaign.status,
    reason: campaign.reason ?? null,
    inputs: campaign.inputs ?? null,
    created_at: iso(campaign.createdAt),
    counts: Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0)),
    reactions,
    baseline: campaign.baseline ?? null,
  };
}

export const listCampaigns: ApiAnswer<'listCampaigns'> = async ({ ledger }, { query }) => {
  const listing = await ledger.campaigns.list(query);
  const items = await together(listing.items.map((campaign) => showCampaign(ledger, campaign)));
  return { items, next_cursor: nextCursor(listing) };
};

export const getCampaign: ApiAnswer<'getCampaign'> = async ({ ledger }, { params }) => {
  const campaign = await ledger.campaigns.get(params.id);
  return campaign ? showCampaign(ledger, campaign) : notFound('campaign');
};

async function setStatus(
  ledger: Ledger,
  id: string,
  status: Campaign['status'],
): Promise<ShownCampaign | Refusal> {
  const campaign = await ledger.campaigns.move(id, status);
  if (campaign.status !== status) return conflict('The campaign was cancelled, and that is final');
  return showCampaign(ledger, campaign);
}

export const pauseCampaign: ApiAnswer<'pauseCampaign'> = ({ ledger }, { params }) =>
  setStatus(ledger, params.id, 'paused');

export const cancelCampaign: ApiAnswer<'cancelCampaign'> = ({ ledger }, { params }) =>
  setStatus(ledger, params.id, 'cancelled');

export const resumeCampaign: ApiAnswer<'resumeCampaign'> = async ({ ledger }, { params }) => {
  const campaign = await ledger.campaigns.get(params.id);
  return campaign ? setStatus(ledger, params.id, 'running') : notFound('campaign');
};
