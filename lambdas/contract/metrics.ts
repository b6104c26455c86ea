export const METRIC_NAMESPACE = 'Postroom';

/** Every metric has this one dimension, which Powertools names. Its value is the ledger's table name. */
export const METRIC_DIMENSION = 'service';

export type MetricName = 'Throttled' | 'SendingPaused' | 'DailyQuotaSpent' | 'LaneFailing' | 'Held' | 'CampaignPaused';
