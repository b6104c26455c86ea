import { marshall } from '@aws-sdk/util-dynamodb';
import { NO_REACTIONS } from '../../core/policy/campaign.ts';
import { Random } from '../../sandbox/random.ts';
import { Backend } from './backend.ts';
import { MEAN_REACTION_SECONDS, pausedAfter, WEEK } from './campaign-model.ts';
import { PRIVATE } from './record.ts';
import { type Report, verdictOf } from './report.ts';
import { startCloud, synthesizePostroom } from './stack.ts';
import { addLatency } from './storm.ts';

const USUAL_RATE = 0.01;
const MODELLED = 1000;

/**
 * One campaign with twice the usual unsubscribe rate, through the whole pipeline; then many through
 * the rule alone.
 */
export async function runCampaign(
  { seed, notifications }: { seed: string; notifications: number },
  directory: string,
): Promise<Report> {
  const cloud = startCloud(synthesizePostroom(directory), seed, 14);
  const { clock, weather } = cloud.world;
  const chance = new Random(`campaign ${seed}`);
  addLatency(weather, new Random(`weather ${seed}`));
  const backend = new Backend(cloud);

  // The week before is written straight into its counter.
  const reactions = { ...NO_REACTIONS, sent: WEEK, unsubscribed: WEEK * USUAL_RATE };
  const week = marshall({
    pk: `day#${Math.floor(clock.now / 86_400_000) - 3}#0`,
    sk: 'counts',
    v: 1,
    reactions,
  });
  cloud.dynamodb.tables[0]?.write(week, week);

  cloud.ses.onAccepted = ({ headers }): void => {
    if (chance.fraction() >= 2 * USUAL_RATE) return;
    const { pathname } = new URL(headers['List-Unsubscribe']?.slice(1, -1) ?? '');
    clock.after(
      -Math.log(1 - chance.fraction()) * MEAN_REACTION_SECONDS * 1000,
      () => void backend.request('POST', pathname),
    );
  };
  for (let first = 0; first < notifications; first += 100) {
    const to = Array.from({ length: Math.min(100, notifications - first) }, (_, n) => ({
      email: `${PRIVATE}-${first + n}@example.com`,
    }));
    backend.emit('marketing', {
      event_id: first,
      campaign: 'eager',
      to,
      data: { key: 'k', note: 'n' },
    });
  }

  let campaign: { status?: string; reason?: string } = {};
  while (campaign.status !== 'paused' && cloud.ses.sent.size < notifications) {
    await clock.advance(10_000);
    campaign = JSON.parse((await clock.until(backend.request('GET', '/v1/campaigns/eager'))).body);
  }
  await clock.advance(120_000);
  const sent = cloud.ses.sent.size;

  const modelled = (
    multiple: number,
    counts: (after: number | undefined) => boolean,
  ): Record<string, number> =>
    Object.fromEntries(
      [0.002, 0.005, USUAL_RATE].map((rate) => [
        rate,
        Array.from({ length: MODELLED }, () =>
          pausedAfter(chance, notifications, rate, multiple),
        ).filter(counts).length,
      ]),
    );
  const ordinary = modelled(1, (after) => after !== undefined);
  const violations = [
    ...(sent < notifications / 2
      ? []
      : [`campaign: ${sent} of ${notifications} mails went before it paused`]),
    ...(Math.max(...Object.values(ordinary)) > MODELLED / 100
      ? ['campaign: more than 1 in 100 ordinary campaigns paused']
      : []),
    ...cloud.defects,
  ];
  const repeats = sent - new Set(cloud.ses.sent.values().map(({ to }) => to)).size;
  return {
    seed,
    ...verdictOf(notifications, {
      duplicates: Array(repeats).fill('an address'),
      lost: [],
      violations,
    }),
    paused_for: campaign.reason,
    sent_before_pause: sent,
    ordinary_paused_of_1000: ordinary,
    doubled_paused_by_half_of_1000: modelled(
      2,
      (after) => after !== undefined && after < notifications / 2,
    ),
  };
}
