import { type Command, Option } from 'commander';
import { counted } from '../../../base/words.ts';
import type { Api, Campaign, Evidence } from '../../../client/api.ts';
import { duration, operation } from '../../terminal/options.ts';
import { apiFor, confirm, type OperateOptions } from '../../terminal/output.ts';
import { EACH_HELP, forEach } from './each.ts';
import { gather, inStatus, isNarrowed, MISHAPS, type Narrowing, withNarrowing } from './filters.ts';
import { Refusal, refusable } from './refusal.ts';
import { retried, whyNotRetry } from './retrying.ts';

type RetryOptions = OperateOptions &
  Narrowing & { failed?: boolean; only?: 'failed' | 'unconfirmed'; since?: number };

export const retryCommand = (): Command =>
  withNarrowing(operation('retry', 'try notifications again; every rule applies afresh'))
    .argument('[ids...]', 'notification ids')
    .option(
      '--failed',
      'all that are failed or unconfirmed and have not expired, or those of them that the other options leave',
    )
    .addOption(
      new Option(
        '--only <status>',
        'an unconfirmed one may have arrived already, and a failed one has not',
      ).choices(['failed', 'unconfirmed']),
    )
    .option('--since <time>', 'only those that failed within this time, such as 6h', duration)
    .option('--yes', 'do not ask')
    .addHelpText(
      'after',
      `\nExample: postroom retry --failed --since 6h --reason retries_exhausted --stack Shop${EACH_HELP}`,
    )
    .action(
      refusable(async (given: string[], options: RetryOptions) => {
        const narrows = isNarrowed(options) || (options.since ?? options.only) !== undefined;
        if (options.failed ? given.length > 0 : given.length === 0 || narrows)
          throw new Error(
            'Give either notification ids, or --failed with any of --only, --since, --type, --campaign and --reason.',
          );
        const api = await apiFor(options);
        const ids = options.failed
          ? await failures(api, options)
          : await named(api, given, options);
        await forEach(options, ids, retrier(api));
      }),
    );

function retrier(api: Api): (id: string) => Promise<string> {
  const campaigns = new Map<string, Campaign | undefined>();
  return async (id) => {
    const evidence = await api.getNotification(id);
    const name = evidence?.campaign;
    if (name && !campaigns.has(name)) campaigns.set(name, await api.getCampaign(name));
    const why = evidence && whyNotRetry(evidence, campaigns.get(name ?? ''));
    if (why) throw new Refusal(`not retried: ${why}`);
    return retried(await api.retryNotification(id));
  };
}

const lastTouched = ({ attempts, decisions, receipts }: Evidence): number =>
  Math.max(...[...attempts, ...decisions, ...receipts].map(({ at }) => Date.parse(at)));

async function failures(api: Api, options: RetryOptions): Promise<string[]> {
  // The stack's own time, since a sandbox's may be far from ours.
  const now = Date.parse((await api.getHealth()).now);
  const seen = { expired: 0, stopped: 0, doubtful: 0 };
  const isWanted = (one: Evidence): boolean => {
    if (options.since !== undefined && lastTouched(one) < now - options.since) return false;
    const isExpired = Date.parse(one.expires_at) <= now;
    const isStopped = options.reason === undefined && !MISHAPS.includes(one.reason ?? '');
    if (isExpired) seen.expired++;
    else if (isStopped) seen.stopped++;
    else if (one.status === 'unconfirmed') seen.doubtful++;
    return !isExpired && !isStopped;
  };
  const [ids, what] = await gather(
    inStatus(api, options.only ? [options.only] : ['failed', 'unconfirmed'], options),
    isWanted,
  );
  if (seen.expired > 0)
    console.error(
      `Passing over ${counted(seen.expired, 'notification')} past expiry, which only a new event can send.`,
    );
  if (seen.stopped > 0)
    console.error(
      `Passing over ${counted(seen.stopped, 'notification')} that a rule or an operator stopped.`,
    );
  const warning =
    seen.doubtful > 0
      ? ` ${seen.doubtful} of them may have arrived already; --only failed leaves those out.`
      : '';
  if (ids.length > 0) await confirm(options, `Retry ${what}?${warning}`);
  return ids;
}

async function named(api: Api, ids: string[], options: RetryOptions): Promise<string[]> {
  const doubtful: string[] = [];
  for (const id of ids)
    if (['sent', 'unknown', 'unconfirmed'].includes((await api.getNotification(id))?.status ?? ''))
      doubtful.push(id);
  if (doubtful.length > 0)
    await confirm(
      options,
      `${doubtful.join(', ')} may have arrived already. Send again all the same?`,
    );
  return ids;
}
