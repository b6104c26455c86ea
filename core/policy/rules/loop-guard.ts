// Holds what looks like a loop: a message that keeps repeating, or one that another has caused.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { suggestion } from '../../../base/suggestion.ts';
import { counted } from '../../../base/words.ts';
import { needsChannels } from '../../catalog/fault.ts';
import { Count, orOff } from '../../catalog/fields.ts';
import type { Inputs } from '../../notification/model.ts';
import { loopHold } from '../loop-counts.ts';
import type { Cause } from '../rule.ts';
import { defineRule, hold } from '../rule.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    loopLimit?: number;
    /** The limit counts only messages with the same data and attachments. */
    loopsIfIdentical?: true;
    mayFollow?: string[];
  }
}

const DEFAULT_LIMIT = 20;
const HELD_AT_DEPTH = 3;

/** How many notifications lead to the one that `cause` has caused. */
export const depthAfter = (cause: Cause | undefined): number | undefined =>
  cause && (cause.depth ?? 0) + 1;

export const inputsOfCause = (cause: Cause | undefined): Inputs | undefined =>
  cause && { caused_by: cause.id, causing_type: cause.type, depth: depthAfter(cause) };

export const loopGuard = defineRule({
  keys: {
    loopLimit: described("In place of the catalog's loopLimit; or false", orOff(Count)),
    mayFollow: described(
      'Types whose mail may lead to this one, for the loop guard',
      v.optional(v.array(v.string()), []),
    ),
  },
  digestKeys: ['loopLimit'],

  settings(entry, catalog) {
    const { mayFollow } = entry;
    const limit = entry.loopLimit ?? catalog.loopLimit;
    if (limit === undefined) return { mayFollow, loopLimit: DEFAULT_LIMIT, loopsIfIdentical: true };
    return { mayFollow, loopLimit: limit || undefined };
  },

  keyChecks(entry, _type, catalog) {
    const names = Object.keys({ ...catalog.types, ...catalog.digests });
    const unknown = entry.mayFollow?.find((name) => !names.includes(name));
    return [
      {
        key: 'mayFollow',
        fails: unknown !== undefined,
        cause: `lists ${unknown}, which is not a type.${suggestion(unknown ?? '', names)}`,
      },
      needsChannels(entry, 'loopLimit'),
    ];
  },

  describe: ({ loopLimit, loopsIfIdentical, mayFollow = [] }) => ({
    loopLimit: loopsIfIdentical ? `${loopLimit} alike` : loopLimit?.toString(),
    mayFollow: mayFollow.join(', ') || undefined,
  }),

  checkAtIntake({ mayFollow = [] }, cause) {
    if (!cause) return undefined;
    const inputs = inputsOfCause(cause);
    if (!cause.type) return hold('loop_guard', inputs, 'cause_unknown');
    if (!mayFollow.includes(cause.type)) return hold('loop_guard', inputs, 'not_in_may_follow');
    const isTooDeep = Number(depthAfter(cause)) >= HELD_AT_DEPTH;
    return isTooDeep ? hold('loop_guard', inputs, 'chain_too_long') : undefined;
  },

  check: (facts) => loopHold(facts.loops, facts, facts.now),

  explain: {
    loop_guard({ detail, inputs }) {
      switch (detail) {
        case 'loop_limit': {
          const alike = inputs.identical ? ' with the same data' : '';
          const times = counted(inputs.sent_this_hour, 'time');
          return (
            `this type had gone to them${alike} ${times} within an hour, ` +
            'which looks like a loop'
          );
        }
        case 'not_in_may_follow':
          return (
            `${inputs.caused_by} caused its event, ` +
            `and mayFollow does not list that one's type, ${inputs.causing_type}`
          );
        case 'cause_unknown':
          return `its event was caused by ${inputs.caused_by}, which is not in the ledger`;
        default:
          return `it ends a chain of ${inputs.depth} notifications that each caused the next`;
      }
    },
  },
});
