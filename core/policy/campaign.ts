import type { Inputs, Notification, Status } from '../notification/model.ts';

type PauseReason = 'operator' | 'unsubscribe_rate' | 'bounce_rate' | 'complaint_rate';

export interface Campaign {
  id: string;
  status: 'running' | 'paused' | 'cancelled';
  reason?: PauseReason;
  /** The figures on which it paused itself. */
  inputs?: Inputs;
  /** How often it has been resumed. Only mail sent in the present round is judged. */
  round: number;
  createdAt: number;
  changedAt: number;
  /** All marketing mail in the week before the campaign was first seen. */
  baseline?: Week;
}

export interface Reactions {
  sent: number;
  unsubscribed: number;
  bounced: number;
  complained: number;
}

type Week = Pick<Reactions, 'sent' | 'unsubscribed'>;

export const NO_REACTIONS: Reactions = { sent: 0, unsubscribed: 0, bounced: 0, complained: 0 };

/** A call lasts a moment, and counting it would cost a write for each mail. */
export const countedAs = (status: Status): Status => (status === 'sending' ? 'ready' : status);

/** As in SES's own reckoning, mail that its suppression list stopped is no bounce or complaint. */
export function reactionsTo(mail: Notification | undefined): Omit<Reactions, 'unsubscribed'> {
  // The rates that pause a campaign are mail's, and other channels would only dilute them.
  if (mail?.channel !== 'email') return { sent: 0, bounced: 0, complained: 0 };
  const has = (kind: string): number =>
    Number(mail.receipts.some((receipt) => receipt.kind === kind && !receipt.listed));
  const gone =
    mail.receipts.length > 0 || mail.attempts.some(({ outcome }) => outcome === 'accepted');
  return { sent: Number(gone), bounced: has('hard_bounce'), complained: has('complaint') };
}

const LEAST_BASELINE = 1000;
/** Stands in for a week with too little mail. It is on the high side, so that a first campaign stops only if it is clearly bad. */
const ASSUMED_RATE = 0.01;
const RISE = 1.3;

/** The rates at which SES puts an account under review. */
const REVIEW = { bounced: 0.05, complained: 0.001 };

const ODDS = 100;
const MULTIPLES = [RISE, 2, 4];

/** The log of how much likelier the counts are if the rate is `multiple` times the ordinary one. */
type Evidence = (multiple: number) => number;

const againstRate =
  (seen: number, sent: number, rate: number): Evidence =>
  (multiple) =>
    seen * Math.log(multiple) - (multiple - 1) * rate * sent;

/** The week is a sample too, so this asks only how all the unsubscribes divide between it and the campaign. */
const againstWeek =
  (seen: number, sent: number, week: Week): Evidence =>
  (multiple) =>
    seen * Math.log(multiple) +
    (seen + week.unsubscribed) * Math.log((week.sent + sent) / (week.sent + multiple * sent));

/** A sequential likelihood-ratio test, which may be asked after every mail: luck seldom reaches such odds at any point. */
const beyondChance = (evidence: Evidence): boolean =>
  MULTIPLES.reduce((sum, multiple) => sum + Math.exp(evidence(multiple)), 0) / MULTIPLES.length >=
  ODDS;

export function reasonToPause(
  reactions: Reactions,
  baseline: Week | undefined,
): { reason: PauseReason; inputs: Inputs } | undefined {
  const { sent, bounced, complained, unsubscribed } = reactions;
  const week = baseline && baseline.sent >= LEAST_BASELINE ? baseline : undefined;
  const usual = week ? week.unsubscribed / week.sent : ASSUMED_RATE;
  const tests: [reason: PauseReason, seen: number, limit: number, Evidence][] = [
    ['bounce_rate', bounced, 0.8 * REVIEW.bounced, againstRate(bounced, sent, REVIEW.bounced / 2)],
    [
      'complaint_rate',
      complained,
      0.8 * REVIEW.complained,
      againstRate(complained, sent, REVIEW.complained / 2),
    ],
    [
      'unsubscribe_rate',
      unsubscribed,
      RISE * usual,
      week ? againstWeek(unsubscribed, sent, week) : againstRate(unsubscribed, sent, usual),
    ],
  ];
  const [reason, seen, limit] =
    tests.find(
      ([, seen, limit, evidence]) =>
        seen >= Number((limit * sent).toPrecision(12)) && beyondChance(evidence),
    ) ?? [];
  return reason && { reason, inputs: { sent, seen, limit: Number(limit?.toPrecision(3)) } };
}

export const newCampaign = (id: string, now: number): Campaign => ({
  id,
  status: 'running',
  round: 0,
  createdAt: now,
  changedAt: now,
});

/** Gives the campaign unchanged if it is already so, or cancelled, which is final. */
export function moved(
  campaign: Campaign,
  status: Campaign['status'],
  now: number,
  why: Pick<Campaign, 'reason' | 'inputs'> = {},
): Campaign {
  const takenOver =
    status === 'paused' && why.reason === 'operator' && campaign.reason !== 'operator';
  if ((campaign.status === status && !takenOver) || campaign.status === 'cancelled')
    return campaign;
  return {
    ...campaign,
    status,
    reason: why.reason,
    inputs: why.inputs,
    round: campaign.round + (status === 'running' ? 1 : 0),
    changedAt: now,
  };
}
