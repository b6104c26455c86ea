import { campaignOutcome } from '../../core/notification/outcomes.ts';
import type { Campaign, CampaignName } from '../../core/policy/campaign.ts';
import { newCampaign, withStatus } from '../../core/policy/campaign.ts';
import type { Key } from './keys.ts';
import { CHORES, campaignKey, indexKeys, keys } from './keys.ts';
import type { Listing, Paging } from './listing.ts';
import { listNewest } from './listing.ts';
import { owing } from './outcomes.ts';
import type { Row, Table } from './table.ts';

type CampaignRow = Key &
  Campaign & {
    seq: string;
    statusKey: string;
    campaignKey?: string;
    dueKey?: string;
    wakeAt?: number;
  };

/** The partition of the `status` index that lists every campaign. */
const ALL_CAMPAIGNS = 'campaigns';

/** Whether each campaign is running, paused or cancelled. */
export class Campaigns {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  get(name: CampaignName): Promise<Campaign | undefined> {
    return this.getByKey(campaignKey(name));
  }

  /** One tenant's or, with none, all. */
  list(tenant: string | undefined, paging: Paging): Promise<Listing<Campaign>> {
    const index = tenant === undefined ? 'status' : 'campaign';
    const partition = tenant === undefined ? ALL_CAMPAIGNS : indexKeys.campaignsOf(tenant);
    return listNewest<CampaignRow & Row>(this.#table, index, [partition], paging);
  }

  /** For an operator. Gives the campaign as it then stands: one that was cancelled stays so. */
  move(name: CampaignName, status: Campaign['status']): Promise<Campaign> {
    const why = status === 'running' ? {} : { reason: 'operator' as const };
    return this.change(name, (latest) => withStatus(latest, status, Date.now(), why));
  }

  getByKey(key: string): Promise<(CampaignRow & Row) | undefined> {
    return this.#table.get(keys.campaign(key));
  }

  /**
   * Creates the campaign if need be, so that a pause holds even before its first event is taken in.
   */
  async change(name: CampaignName, change: (campaign: Campaign) => Campaign): Promise<Campaign> {
    const key = campaignKey(name);
    const fresh = newCampaign(name, Date.now());
    const edit = (old: CampaignRow | undefined): CampaignRow | undefined => {
      const next = change(old ?? fresh);
      if (next === old) return undefined;
      const seq = indexKeys.seq(next.createdAt, key);
      const listedIn = {
        statusKey: ALL_CAMPAIGNS,
        campaignKey: next.tenant && indexKeys.campaignsOf(next.tenant),
      };
      const row = { ...next, ...keys.campaign(key), seq, ...listedIn };
      if (next.status === (old ?? fresh).status) return row;
      // During a pause, and for a while after, sweep watches the notifications that wait for it.
      const dueKey = next.status === 'paused' ? CHORES.paused : CHORES.released;
      return { ...row, dueKey, wakeAt: next.changedAt };
    };
    const asRead = await this.getByKey(key);
    const row = await this.#table.edit(asRead, edit, (old, next) =>
      owing(campaignOutcome(old, next)),
    );
    return row ?? fresh;
  }
}
