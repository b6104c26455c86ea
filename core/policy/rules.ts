import type * as v from 'valibot';
import type { NoKeys, Rule } from './rule.ts';
import { allowedRecipients } from './rules/allowed-recipients.ts';
import { approval } from './rules/approval.ts';
import { campaignPause } from './rules/campaign-pause.ts';
import { cancellation } from './rules/cancellation.ts';
import { digest } from './rules/digest.ts';
import { fallback } from './rules/fallback.ts';
import { frequency } from './rules/frequency.ts';
import { frequencyCap } from './rules/frequency-cap.ts';
import { leftList } from './rules/left-list.ts';
import { loopGuard } from './rules/loop-guard.ts';
import { quietHours } from './rules/quiet-hours.ts';
import { reachable } from './rules/reachable.ts';
import { repeatWindow } from './rules/repeat-window.ts';
import { retries } from './rules/retries.ts';
import { schedule } from './rules/schedule.ts';
import { subscription } from './rules/subscription.ts';
import { suppression } from './rules/suppression.ts';
import { unlessRead } from './rules/unless-read.ts';

/** The policy. The rules are asked in this order, and the first that objects decides. */
const IN_ORDER = [
  cancellation,
  schedule,
  leftList,
  unlessRead,
  fallback,
  reachable,
  allowedRecipients,
  suppression,
  subscription,
  retries,
  campaignPause,
  frequency,
  digest,
  quietHours,
  repeatWindow,
  frequencyCap,
  loopGuard,
  approval,
] as const;

export const RULES: readonly Rule[] = IN_ORDER;

// The rest makes the catalog's schema, and its TypeScript type, follow from that list.

type KeysOfAll<Rules> = Rules extends readonly [
  Rule<infer Keys extends v.ObjectEntries, unknown>,
  ...infer Rest,
]
  ? Keys & KeysOfAll<Rest>
  : NoKeys;

type RuleKeys = KeysOfAll<typeof IN_ORDER>;
type DigestKey = NonNullable<(typeof IN_ORDER)[number]['digestKeys']>[number];

export const RULE_KEYS: RuleKeys = Object.assign({}, ...RULES.map((rule) => rule.keys));

const digestKeys = RULES.flatMap((rule) => rule.digestKeys ?? []) as DigestKey[];

export const RULE_KEYS_OF_DIGESTS = Object.fromEntries(
  digestKeys.map((key) => [key, RULE_KEYS[key]]),
) as Pick<RuleKeys, DigestKey>;
