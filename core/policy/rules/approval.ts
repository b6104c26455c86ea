// With `approval: required`, each notification waits for an operator.

import * as v from 'valibot';
import { described } from '../../../base/shape.ts';
import { defineRule, hold } from '../rule.ts';
import { inputsOfCause } from './loop-guard.ts';

declare module '../../catalog/compiled.ts' {
  interface Type {
    needsApproval?: true;
  }
}

export const approval = defineRule({
  keys: {
    approval: described(
      'Holds each notification until an operator approves it',
      v.optional(v.literal('required')),
    ),
  },

  settings: (entry) => (entry.approval === 'required' ? { needsApproval: true } : {}),

  describe: (type) => ({ approval: type.needsApproval && 'required' }),

  checkAtIntake: (type, cause) =>
    type.needsApproval && hold('approval_required', inputsOfCause(cause)),

  explain: { approval_required: () => 'this type needs approval' },
});
