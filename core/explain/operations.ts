// What is said of campaigns, suppressions, cancellations and dead letters. The commands and the
// console both show this, so nothing here may need Node.

import { counted, timeInWords } from '../../base/words.ts';
import type { Campaign, Moved, Suppression, SuppressionRemoval } from '../api/replies.ts';
import { CLASSES } from '../notification/classes.ts';
import type { Inputs } from '../notification/model.ts';

/** It keeps no formatter, since making one as this file loads would slow every cold start. */
const percent = (part: number): string =>
  part.toLocaleString('en', { style: 'percent', maximumFractionDigits: 2 });

/** Such as "10 bounces in 30 sent". `reason` is why a campaign paused itself. */
export const reactionsSeen = (reason: string, { seen, sent }: Inputs): string =>
  `${counted(seen, reason.replace('_rate', ''))} in ${sent} sent`;

/** Nothing unless the campaign has paused itself. */
export function selfPauseInWords({ reason, inputs }: Campaign): string | undefined {
  if (!reason || !inputs) return undefined;
  const rate = percent(Number(inputs.seen) / Number(inputs.sent));
  const limit = percent(Number(inputs.limit));
  const seen = reactionsSeen(reason, inputs);
  return `It paused itself after ${seen}. That is ${rate}, and the limit is ${limit}.`;
}

/** A resume starts the rates afresh, and leaves the counts as they are. */
export function reactionsInWords({ reactions, resumes }: Campaign): string {
  const since = resumes > 0 ? 'Since it was last resumed' : 'Since it began';
  const { sent } = reactions;
  if (sent === 0) return `${since}, no email has been sent.`;
  const rates = (['unsubscribed', 'bounced', 'complained'] as const).map(
    (name) => `${reactions[name]} ${name} (${percent(reactions[name] / sent)})`,
  );
  return `${since}: ${counted(sent, 'email')} sent, ${rates.join(', ')}.`;
}

/** Such as "all but security mail". */
export function blockedInWords({ blocks }: Suppression): string {
  const spared = CLASSES.filter((klass) => !blocks.includes(klass));
  if (spared.length === 0) return 'everything';
  return spared.length === 1 ? `all but ${spared[0]} mail` : `${blocks.join(' and ')} mail`;
}

export function redriveInWords({
  moved,
  still_refused,
}: Pick<Moved, 'moved' | 'still_refused'>): string {
  const putBack = `Put back ${counted(moved, 'message')}.`;
  if (still_refused === 0) return `${putBack} Any that fail again will return here.`;
  return (
    `${putBack} The catalog still refuses ${counted(still_refused, 'event')}, ` +
    'which will return here. Mend the catalog, or send mended events and purge these.'
  );
}

export const describeRemoval = ({ by, reason, suppressed_at }: SuppressionRemoval): string =>
  `${by} removed the address's suppression ` +
  `(${reason.replaceAll('_', ' ')}, since ${timeInWords(suppressed_at)}).`;

/** What an event cancels. It cannot name the key, which the ledger keeps only as a hash. */
export function cancelScope(types: string[], tenant: string | undefined): string {
  const cancels = `This event cancels any waiting ${types.join(', ')} with the same cancelKey`;
  if (tenant !== undefined) return `${cancels}, in the tenant ${tenant}.`;
  return `${cancels}. It has no tenant, so it cancels nothing in one.`;
}
