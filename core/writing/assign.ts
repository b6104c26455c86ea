// Liquid's `assign` turns a missing value into null, which would print as a hole in the message.
// Here the variable stays missing: `if` and `default` can deal with it, and other uses are faults.

import { AssignTag, type Context, UndefinedVariableError } from 'liquidjs';
import { chainsOf } from './chain.ts';
import { missingPathIn } from './fault.ts';

/** Reading the variable then fails as reading `path` does, so that the fault names that field. */
function leaveMissing(variables: object, name: string, path: string): void {
  Object.defineProperty(variables, name, {
    configurable: true,
    enumerable: false,
    get(): never {
      // Liquid knows a missing variable by this name.
      const missing = { name: 'InternalUndefinedVariableError' };
      throw Object.assign(new Error(`undefined variable: ${path}`), missing);
    },
    set(value: unknown): void {
      Object.defineProperty(variables, name, { value, writable: true, enumerable: true });
    },
  });
}

export class AssignKeepingMissing extends AssignTag {
  override *render(context: Context): Generator<unknown, void, unknown> {
    const [chain] = chainsOf(this);
    const hasDefault = chain?.filters.some(({ name }) => name === 'default');
    // A comparison has a value even if one of its sides is missing.
    const isOneValue = chain?.initial.postfix.length === 1;
    try {
      if (isOneValue && !hasDefault) yield chain.initial.evaluate(context, false);
    } catch (error) {
      if (!(error instanceof UndefinedVariableError)) throw error;
      for (const { content } of this.localScope()) {
        leaveMissing(context.bottom(), content, missingPathIn(error));
      }
      return;
    }
    yield* super.render(context);
  }
}
