// What is said of a retry. The console shows this too, so nothing here may need Node.

import { timeInWords } from '../../../base/words.ts';
import type { Campaign, Evidence } from '../../../core/api/replies.ts';

/** The API allows these retries, but neither would send anything. */
export function whyNotRetry(
  { status, reason, due_at }: Evidence,
  campaign?: Campaign,
): string | undefined {
  if (campaign?.status === 'cancelled') {
    return `its campaign ${campaign.campaign} was cancelled, and that is final`;
  }
  if (status === 'deferred' && reason === 'scheduled') {
    const time = timeInWords(due_at);
    return `it is waiting for its scheduled time, ${time}. A retry would not send it sooner`;
  }
  return undefined;
}

export const retryResultInWords = ({ status }: Evidence): string =>
  status === 'held'
    ? 'held again; it still needs approval'
    : 'queued again; the rules apply afresh';
