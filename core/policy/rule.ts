// What a rule is. CONTRIBUTING.md shows how to add one.

import type * as v from 'valibot';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS } from '../../channels/specs.ts';
import type { Evidence } from '../api/replies.ts';
import type { Type } from '../catalog/compiled.ts';
import type { Entry, RestOfCatalog, ValuesOf } from '../catalog/entry.ts';
import type { KeyCheck } from '../catalog/fault.ts';
import type { Decision, Inputs, Notification } from '../notification/model.ts';
import type { ItemFacts, RuleFacts } from './facts.ts';

/** An entry of the catalog, with the rule's own keys. A digest lacks those that it cannot have. */
type EntryWith<Keys extends v.ObjectEntries> = Entry & Partial<ValuesOf<Keys>>;

export interface Rule<Keys extends v.ObjectEntries = NoKeys, DigestKey = string> {
  /** The keys that it adds to a type in the catalog. Each must be optional. */
  keys?: Keys;
  /** Those of `keys` that a digest can have too. */
  digestKeys?: DigestKey[];
  /** What it adds to the compiled type, with its defaults filled in. `check` reads these. */
  settings?(entry: EntryWith<Keys>, catalog: RestOfCatalog): Partial<Type>;
  /** What can be wrong with its keys, beyond what their schemas say. */
  keyChecks?(entry: EntryWith<Keys>, type: Type, catalog: RestOfCatalog): KeyCheck[];
  /** Its settings in words, by catalog key, for `postroom check` and `postroom plan`. */
  describe?(type: Type): Record<string, string | undefined>;

  /** Asked once, when the notification is made. It can only hold it for a person to approve. */
  checkAtIntake?(type: Type, cause: Cause | undefined): Decision | undefined;
  /**
   * Asked before each attempt. It objects with `skip`, `defer` or `hold`, passes with what it
   * looked at, or gives nothing if it does not apply.
   */
  check?(facts: RuleFacts): Decision | undefined;
  /** In place of `check`, for a rule that is asked about each item too, when its digest goes. */
  checkEvenInDigest?(facts: ItemFacts): Decision | undefined;

  /** For each reason that it gives: the end of a sentence such as "Not sent, because …". */
  explain: Record<string, Explanation>;
  /** What it saw when it passed, if `inputs` has any of its own. */
  explainPass?(inputs: Inputs, evidence: Evidence): string | undefined;
}

export type NoKeys = Record<never, never>;

export type Explanation = (decision: {
  detail: string;
  inputs: Inputs;
  evidence: Evidence;
}) => string;

/** The notification that an event names as `caused_by`. It has no type if the ledger lacks it. */
export type Cause = Pick<Notification, 'id'> & Partial<Pick<Notification, 'type' | 'depth'>>;

/** Changes nothing. It lets the compiler carry the types of `keys` to the other fields. */
export function defineRule<
  Keys extends v.ObjectEntries = NoKeys,
  DigestKey extends keyof Keys = never,
>(rule: Rule<Keys, DigestKey>): Rule<Keys, DigestKey> {
  return rule;
}

export const pass = (inputs: Inputs): Decision => ({ verdict: 'allowed', inputs });

/** It is not sent. */
export function skip(reason: string, inputs?: Inputs, detail?: string): Decision {
  return { verdict: 'skipped', reason, inputs, detail };
}

/** It waits, and then every rule is asked again. */
export function defer(reason: string, until: number, inputs?: Inputs, detail?: string): Decision {
  return { verdict: 'deferred', reason, until, inputs, detail };
}

/** It waits for a person to approve it. */
export function hold(reason: string, inputs?: Inputs, detail?: string): Decision {
  return { verdict: 'held', reason, inputs, detail };
}

/** Describes a setting that each channel has. It names the channels only if they differ. */
export function describeByChannel(
  type: Type,
  words: (channel: Channel) => string | undefined,
): string | undefined {
  const channels = CHANNELS.filter((channel) => type.channels[channel]);
  const all = channels.map(words);
  if (new Set(all).size <= 1) return all[0];
  const withSetting = channels.filter(words);
  return withSetting.map((channel) => `${words(channel)} (${channel})`).join(', ');
}
