import { GetAccountCommand, SESv2Client } from '@aws-sdk/client-sesv2';
import { type Quota, UNMEASURED } from '../../core/sending/allowance.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { CLIENT_CONFIG } from '../runtime/aws.ts';
import { count } from '../runtime/metrics.ts';

const ses = new SESv2Client(CLIENT_CONFIG);

/**
 * SES allows one GetAccount call a second for the whole account. So only sweep asks, and the lanes
 * read the answer from the ledger.
 */
export async function measureQuota(ledger: Ledger, rateShare: number): Promise<void> {
  const measuredAt = Date.now();
  const { SendQuota = {}, SendingEnabled } = await ses.send(new GetAccountCommand());
  const { MaxSendRate, Max24HourSend = -1, SentLast24Hours = 0 } = SendQuota;
  const quota: Quota = {
    measuredAt,
    rate: (MaxSendRate || UNMEASURED.rate) * rateShare,
    // SES writes "no limit" as -1.
    daily: Max24HourSend < 0 ? undefined : Max24HourSend,
    sent: SentLast24Hours,
    enabled: SendingEnabled !== false,
  };
  if (!quota.enabled) count('SendingPaused');
  await ledger.pace.setQuota(quota);
}
