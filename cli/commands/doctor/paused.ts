import { counted } from '../../../base/words.ts';
import type { Api, Evidence } from '../../../client/api.ts';
import { whyDecided } from '../../../core/explain/reasons.ts';
import { type CheckResult, fail, unreadable } from './finding.ts';

const MOST_READ = 1000;

const SUPPORT =
  'Answer the support case that AWS opened about the pause, ' +
  'or turn sending back on if you turned it off.';
const QUOTA = 'Ask AWS for a higher daily quota, or wait.';
const CURES: Record<string, string> = {
  SendingDisabled: SUPPORT,
  SendingPausedException: SUPPORT,
  DailyQuotaExceeded: QUOTA,
  DailyAllowanceSpent: QUOTA,
  LaneFailing: "Read the lane's log for the error, and the provider's status page.",
};

/** A provider that refuses calls does not make its lane fail, so only the waiting mail shows it. */
export async function checkPaused(api: Api): Promise<CheckResult | undefined> {
  const waiting: Evidence[] = [];
  let read = 0;
  try {
    for await (const one of api.listNotifications({ status: 'deferred', pageSize: 100 })) {
      if (one.reason === 'provider_paused') waiting.push(one);
      read++;
      if (read === MOST_READ) break;
    }
  } catch (error) {
    return unreadable(error as Error);
  }
  if (waiting.length === 0) return undefined;

  const causes = new Set<string>();
  const cures = new Set<string>();
  for (const one of waiting) {
    const decision = one.decisions.findLast(({ reason }) => reason === 'provider_paused');
    if (!decision) continue;
    causes.add(whyDecided(decision, one));
    cures.add(cureFor(decision.detail));
  }
  cures.add('What waits then goes at its next try, unless it has expired, and this check passes.');

  const atLeast = read === MOST_READ ? 'At least ' : '';
  const lanes = new Set(waiting.map((one) => `${one.class} ${one.channel}`));
  const what = `${atLeast}${counted(waiting.length, 'notification')} (${[...lanes].join(', ')})`;
  return fail(`${what} cannot go, because ${[...causes].join(', and ')}.`, [...cures].join('\n'));
}

const cureFor = (code: string | null | undefined): string =>
  CURES[code ?? ''] ?? `Mend the key, identity, permission or setting behind ${code}.`;
