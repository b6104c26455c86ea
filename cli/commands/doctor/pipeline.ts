import { MINUTE } from '../../../base/time.ts';
import { counted } from '../../../base/words.ts';
import type { Api, Health } from '../../../client/api.ts';
import { SIGNED_FEEDS } from '../../../core/stack/providers.ts';
import {
  type CheckResult,
  type Finding,
  fail,
  finding,
  ok,
  skipped,
  unreadable,
  warn,
} from './finding.ts';

const SWEEP_OVERDUE = 5 * MINUTE;

function checkSweep({ now, swept_at }: Health): CheckResult {
  const cure = "See that the Sweep function's schedule is enabled, and read its log.";
  if (swept_at === null) {
    return warn('Sweep has not run yet. It should within a minute of the first deploy.', cure);
  }
  const detail = `Sweep last reported at ${swept_at}.`;
  const isOverdue = Date.parse(now) - Date.parse(swept_at) > SWEEP_OVERDUE;
  return isOverdue ? fail(`${detail} Deferred mail may not be woken.`, cure) : ok(detail);
}

function checkLanes({ lanes }: Health, paused?: CheckResult): CheckResult {
  const failing = lanes.filter((lane) => lane.failing).map((lane) => lane.class);
  if (failing.length === 0) {
    return paused ?? ok('No lane is failing, and no recent mail waits for a paused provider.');
  }
  return fail(
    `Calls to SES keep failing for ${failing.join(', ')}.`,
    "Read the lane's log for the error, and the AWS Health Dashboard. " +
      'Its mail waits, and goes once a call succeeds.',
  );
}

function checkReceipts(lane: Health['lanes'][number]): CheckResult {
  const { receipts_heard, receipts_checked_at } = lane;
  if (receipts_heard === null) {
    return skipped(
      'No recent mail has been checked for a receipt. ' +
        'A sample is checked 10 to 15 minutes after it goes.',
    );
  }
  if (receipts_heard) return ok(`Receipts were arriving at ${receipts_checked_at}.`);
  return fail(
    `A mail had had no receipt by ${receipts_checked_at}. ` +
      'Bounces and complaints may be going unheard.',
    "See that the class's SES configuration set has its event destination enabled, " +
      'and that its SNS topic still feeds the receipts queue. ' +
      'Deploying again does not undo a change made by hand.',
  );
}

function missingFeed(provider: string): CheckResult {
  return warn(
    `${provider} sends, but has no feed, so its bounces and complaints go unheard.`,
    `Call postroom.addFeed('${provider}', Feed.${provider}(…)), ` +
      'and give its URL to the provider as a webhook.',
  );
}

/** `paused` is what `checkPaused` found, if any mail waits for a provider. */
export function checkPipeline(health: Health, paused?: CheckResult): Finding[] {
  const { lanes, providers, feeds } = health;
  const unheard = SIGNED_FEEDS.filter((name) => providers.includes(name) && !feeds.includes(name));
  return [
    finding('sweep', checkSweep(health)),
    finding('lanes', checkLanes(health, paused)),
    ...lanes.map((lane) => finding('receipts', checkReceipts(lane), lane.class)),
    ...unheard.map((provider) => finding('feed', missingFeed(provider), provider)),
  ];
}

/** `target` is the options that name this Postroom, for the commands in a cure. */
export async function checkDeadLetters(api: Api, target: string): Promise<Finding[]> {
  try {
    const queues = await Array.fromAsync(api.listDeadLetterQueues());
    const inUse = queues.filter(({ count }) => count > 0);
    if (inUse.length === 0) return [finding('dead_letters', ok('There are no dead letters.'))];
    return inUse.map(({ queue, count, can_redrive }) => {
      const run = (action: string): string => `postroom dead-letters ${action} ${queue} ${target}`;
      const clear = run(can_redrive ? 'redrive' : 'purge');
      const cure = `See why: ${run('list')}\nOnce that is mended: ${clear}`;
      return finding('dead_letters', fail(`It holds ${counted(count, 'message')}.`, cure), queue);
    });
  } catch (error) {
    return [finding('dead_letters', unreadable(error as Error))];
  }
}
