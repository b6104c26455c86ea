import { counted } from '../../../base/words.ts';
import type { Api, Evidence } from '../../../client/api.ts';
import { whyDecided } from '../../../core/explain/reasons.ts';
import { fail, unknown, type Verdict } from './finding.ts';

const MOST_READ = 1000;

const SUPPORT =
  'Answer the support case that AWS opened about the pause, or turn sending back on if you turned it off.';
const QUOTA = 'Ask AWS for a higher daily quota, or wait.';
const CURES: Record<string, string> = {
  SendingDisabled: SUPPORT,
  SendingPausedException: SUPPORT,
  DailyQuotaExceeded: QUOTA,
  DailyAllowanceSpent: QUOTA,
  LaneFailing: "Read the lane's log for the error, and the provider's status page.",
};

/** A provider that answers with a refusal does not make its lane fail, so only the mail that waits shows it. */
export async function checkPaused(api: Api): Promise<Verdict | undefined> {
  const waiting: Evidence[] = [];
  let read = 0;
  try {
    for await (const one of api.listNotifications({ status: 'deferred', pageSize: 100 })) {
      if (one.reason === 'provider_paused') waiting.push(one);
      if (++read === MOST_READ) break;
    }
  } catch (error) {
    return unknown((error as Error).message, 'See that you have grants.read, and run this again.');
  }
  if (waiting.length === 0) return undefined;
  const [causes, cures] = [new Set<string>(), new Set<string>()];
  for (const one of waiting) {
    const decision = one.decisions.findLast(({ reason }) => reason === 'provider_paused');
    if (!decision) continue;
    causes.add(whyDecided(decision, one));
    cures.add(
      CURES[decision.detail ?? ''] ??
        `Mend the key, identity, permission or setting behind ${decision.detail}.`,
    );
  }
  const lanes = [...new Set(waiting.map((one) => `${one.class} ${one.channel}`))].join(', ');
  return fail(
    `${read === MOST_READ ? 'At least ' : ''}${counted(waiting.length, 'notification')} (${lanes}) cannot go, because ${[...causes].join(', and ')}.`,
    [
      ...cures,
      'What waits then goes at its next try, unless it has expired, and this check passes.',
    ].join('\n'),
  );
}
