import { MINUTE } from '../../../base/time.ts';
import { counted } from '../../../base/words.ts';
import type { Api, Health } from '../../../client/api.ts';
import { SIGNED_FEEDS } from '../../../core/stack/providers.ts';
import {
  type Finding,
  fail,
  finding,
  ok,
  skipped,
  unknown,
  type Verdict,
  warn,
} from './finding.ts';

const SWEEP_OVERDUE = 5 * MINUTE;

function checkSweep({ now, swept_at }: Health): Verdict {
  const cure = "See that the Sweep function's schedule is enabled, and read its log.";
  if (swept_at === null)
    return warn('Sweep has not run yet. It should within a minute of the first deploy.', cure);
  return Date.parse(now) - Date.parse(swept_at) > SWEEP_OVERDUE
    ? fail(`Sweep last reported at ${swept_at}. Deferred mail may not be woken.`, cure)
    : ok(`Sweep last reported at ${swept_at}.`);
}

function checkReceipts({ receipts_heard, receipts_checked_at }: Health['lanes'][number]): Verdict {
  if (receipts_heard === null)
    return skipped(
      'No recent mail has been checked for a receipt. A sample is checked 10 to 15 minutes after it goes.',
    );
  return receipts_heard
    ? ok(`Receipts were arriving at ${receipts_checked_at}.`)
    : fail(
        `A mail had had no receipt by ${receipts_checked_at}. Bounces and complaints may be going unheard.`,
        "See that the class's SES configuration set has its event destination enabled, and that its SNS topic still feeds the receipts queue. Deploying again does not undo a change made by hand.",
      );
}

/** `paused` is the verdict on mail that waits for a provider, if any does. */
export function checkPipeline(health: Health, paused?: Verdict): Finding[] {
  const { lanes, providers, feeds } = health;
  const failing = lanes.filter((lane) => lane.failing).map((lane) => lane.class);
  const unheard = SIGNED_FEEDS.filter((kind) => providers.includes(kind) && !feeds.includes(kind));
  return [
    finding('sweep', checkSweep(health)),
    finding(
      'lanes',
      failing.length === 0
        ? (paused ?? ok('No lane is failing, and no recent mail waits for a paused provider.'))
        : fail(
            `Calls to SES keep failing for ${failing.join(', ')}.`,
            "Read the lane's log for the error, and the AWS Health Dashboard. Its mail waits, and goes once a call succeeds.",
          ),
    ),
    ...lanes.map((lane) => finding('receipts', checkReceipts(lane), lane.class)),
    ...unheard.map((kind) =>
      finding(
        'feed',
        warn(
          `${kind} sends, but has no feed, so its bounces and complaints go unheard.`,
          `Call postroom.addFeed('${kind}', Feed.${kind}(…)), and give its URL to the provider as a webhook.`,
        ),
        kind,
      ),
    ),
  ];
}

/** `target` is the options that name this Postroom, for the commands in a cure. */
export async function checkDeadLetters(api: Api, target: string): Promise<Finding[]> {
  try {
    const held = (await Array.fromAsync(api.listDeadLetterQueues())).filter(
      ({ count }) => count > 0,
    );
    if (held.length === 0) return [finding('dead_letters', ok('There are no dead letters.'))];
    return held.map(({ queue, count, can_redrive }) => {
      const run = (action: string): string => `postroom dead-letters ${action} ${queue} ${target}`;
      const cure = `See why: ${run('list')}\nOnce that is mended: ${run(can_redrive ? 'redrive' : 'purge')}`;
      return finding('dead_letters', fail(`It holds ${counted(count, 'message')}.`, cure), queue);
    });
  } catch (error) {
    return [
      finding(
        'dead_letters',
        unknown((error as Error).message, 'See that you have grants.read, and run this again.'),
      ),
    ];
  }
}
