import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import type { Assembly } from '../../sandbox/template.ts';
import { bundleFunctions } from '../../scripts/build.ts';

type Edit = [file: string, text: string, replacement: string];

const OUTAGE_UNSEEN: Edit = ['lambdas/deliver/record.ts', 'isUnanswered(result) &&', 'false &&'];
const NEVER_FAILING: Edit = ['core/sending/health.ts', 'health.failures >= 5', 'false'];
const ANSWER_UNNEEDED: Edit = ['lambdas/deliver/pace.ts', 'doubts.at(-1)?.at', 'undefined'];

/**
 * Faults to plant in the product, to show that the checker can fail. Where two guards overlap, a
 * fault removes both.
 */
export const PLANTED: Record<string, Edit | Edit[]> = {
  no_claim_condition: [
    'lambdas/ledger/table.ts',
    "'rev = :rev'",
    "'attribute_exists(pk) OR rev = :rev'",
  ],
  sdk_retries: ['channels/email/ses/send.ts', 'maxAttempts: 1', 'maxAttempts: 3'],
  no_dedup_condition: [
    'lambdas/ledger/table.ts',
    'attribute_not_exists(pk) OR #ttl <= :now',
    'attribute_not_exists(pk) OR #ttl <= :now OR #ttl > :now',
  ],
  unknown_is_failure: [
    'channels/aws.ts',
    "{ kind: 'unknown', code: code ?? name }",
    "{ kind: 'retry', code: code ?? name }",
  ],
  unknown_is_success: [
    'channels/aws.ts',
    "{ kind: 'unknown', code: code ?? name }",
    "{ kind: 'accepted', providerMessageId: name }",
  ],
  no_rescue: ['lambdas/sweep/wake.ts', 'if (isNearlyEmpty) await', 'if (false) await'],
  suppression_ignored: ['core/policy/rules/suppression.ts', 'if (!facts.suppression)', 'if (true)'],
  first_receipt_wins: [
    'core/notification/status.ts',
    'receipts.some((receipt) => receipt.kind === kind)',
    'receipts[0]?.kind === kind',
  ],
  opt_out_ignored: ['core/people/subscription.ts', 'if (choice) return', 'if (false) return'],
  erasure_ignored: ['core/people/erasure.ts', 'happenedAt <= erasedAt', 'happenedAt < 0'],
  no_slot_condition: ['lambdas/ledger/slots.ts', 'replaces: old ?? null, row', 'row'],
  no_digest_condition: [
    ['lambdas/ledger/notifications.ts', 'replaces: old ?? null, row', 'row'],
    [
      'lambdas/ledger/digests.ts',
      'this.#inTurn(key, () => this.#add(addition))',
      'this.#add(addition)',
    ],
  ],
  address_logged: [
    'lambdas/deliver/record.ts',
    'attempt_id: attemptId,',
    'attempt_id: attemptId, to: delivery.to,',
  ],
  dead_token_kept: [
    'lambdas/deliver/record.ts',
    'await ledger.devices.block(userId, device, result.code)',
    'return',
  ],
  unknown_fails_over: [
    'core/sending/route.ts',
    "outcome.kind === 'retry' &&",
    "outcome.kind === 'unknown' || outcome.kind === 'retry' &&",
  ],
  fallback_always: ['core/policy/rules/fallback.ts', 'others.find(hasArrived)', 'undefined'],
  all_skipped: ['core/policy/rules/reachable.ts', 'facts.isReachable ||', 'false ||'],
  outage_spends_attempts: [OUTAGE_UNSEEN, NEVER_FAILING, ANSWER_UNNEEDED],
  repeats_unanswered: [NEVER_FAILING, ANSWER_UNNEEDED],
  no_probe_while_failing: ['lambdas/deliver/monitor.ts', 'if (isOurs)', 'if (false)'],
  no_witness_needed: [
    'core/sending/doubt.ts',
    'witness?.receivedAt === undefined ? undefined : witness.receivedAt + SETTLING',
    '0',
  ],
  witness_never_heard: [
    'lambdas/ledger/lanes.ts',
    'receivedAt: first.receivedAt',
    'receivedAt: undefined',
  ],
  backlog_ignored: ['core/sending/doubt.ts', 'waiting + inFlight === 0', 'true'],
  outage_dead_letters: ['lambdas/queues/source.ts', 'if (isPassing(error))', 'if (false)'],
  doubt_ends_skipped: [
    'core/notification/status.ts',
    'saysUnsent && mayHaveGone(progress)',
    'false',
  ],
  unsent_is_silent: ['core/notification/outcomes.ts', "? ['Unsent'] : []", '? [] : []'],
  loop_counts_everything: [
    'core/policy/loop-counts.ts',
    'type.loopsIfIdentical && fingerprint, now',
    'undefined, now',
  ],
  outcome_not_owed: ['lambdas/ledger/outcomes.ts', 'if (!outcome) return [];', 'return [];'],
  no_recount: ['lambdas/ledger/campaign-counts.ts', 'if (isRight)', 'if (true)'],
  newest_forgotten: [
    'lambdas/ledger/notifications.ts',
    '[...newest, ...this',
    '[...(rounds > 0 ? [] : newest), ...this',
  ],
  no_holder_condition: ['lambdas/ledger/devices.ts', 'replaces: holder ?? null, row', 'row'],
  erasure_not_resumed: [
    'lambdas/ledger/erasure.ts',
    'if (mark?.hasRowsLeft)',
    'if (mark?.hasRowsLeft && Date.now() < mark.erasedAt + 30_000)',
  ],
  cancel_answers_at_once: ['lambdas/api/actions.ts', 'await untilSecondIsOver(now);', ''],
  opt_out_silences_others: [
    'core/people/preferences.ts',
    '!(onlyWithoutUser && mailNamesUser)',
    'true',
  ],
  address_never_seen: [
    'lambdas/intake/intake.ts',
    'return ledger.preferences.noteAddresses(userId, addresses, happenedAt);',
    'return undefined;',
  ],
  departure_ignored: ['lambdas/ledger/stop-facts.ts', 'isOnList === false', 'false'],
  read_ignored: ['lambdas/ledger/inbox.ts', 'return item?.readAt;', 'return undefined;'],
  items_not_judged: ['lambdas/ledger/digest-items.ts', 'if (!stoppable)', 'if (true)'],
  digest_crosses_tenants: ['lambdas/ledger/keys.ts', 'hashIn(tenant, digest,', 'hash(digest,'],
  list_crosses_tenants: [
    'lambdas/ledger/keys.ts',
    'listKeyPrefix(tenant) + hashIn(tenant, name).slice(8)',
    'hash(name)',
  ],
  inbox_crosses_tenants: [
    'lambdas/ledger/inbox.ts',
    'tenant === undefined ? shelves.all : shelves.of(tenant),',
    'shelves.all,',
  ],
  event_ids_cross_tenants: ['lambdas/intake/notifications.ts', ', ...inTenant)', ')'],
  progress_saved_first: [
    'lambdas/intake/fan-out.ts',
    'if (!event || !forLists) return withPage',
    'await needs.ledger.fanOuts.save(fanOut, withPage(fanOut, { ...found, notifications: 0 }));' +
      'if (!event || !forLists) return withPage',
  ],
  repeat_reaches_latecomers: [
    ['lambdas/ledger/fan-outs.ts', 'if (old && !old.hasFailures) return false;', ''],
    ['lambdas/intake/fan-out.ts', 'joinedAt <= takenAt', 'true'],
  ],
};

/** Replaces a synthesized stack's bundles with ones built from the broken source. */
export async function plant(name: string, { template, directory }: Assembly): Promise<void> {
  const fault = PLANTED[name] ?? [];
  const edits = (typeof fault[0] === 'string' ? [fault] : fault) as Edit[];
  const plugins = edits.map(
    ([file, text, replacement]): Plugin => ({
      name: 'plant',
      setup: (build) =>
        build.onLoad({ filter: new RegExp(`${file.replaceAll('/', '.')}$`) }, ({ path }) => {
          const source = readFileSync(path, 'utf8');
          if (!source.includes(text))
            throw new Error(`${file} no longer has "${text}"; update the planted fault ${name}`);
          return { contents: source.replace(text, replacement), loader: 'ts' };
        }),
    }),
  );
  const broken = join(directory, 'planted');
  await bundleFunctions(broken, plugins);
  for (const { Type, Properties } of Object.values(template.Resources)) {
    if (Type !== 'AWS::Lambda::Function') continue;
    const bundle = Properties.Description.split(' ')[1];
    cpSync(
      join(broken, bundle),
      join(directory, `asset.${Properties.Code.S3Key.replace('.zip', '')}`),
      { recursive: true },
    );
  }
}
