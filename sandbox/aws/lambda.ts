import type { World } from '../world.ts';
import type { Operations } from './protocol.ts';

/** Lambda's default quota. */
const CONCURRENCY = 1000;

export const lambdaOperations = ({ resources }: World): Operations => ({
  GetAccountSettings: (_, authorize) => {
    authorize('lambda:GetAccountSettings', '*');
    const functions = resources.all('Lambda::Function');
    let reserved = 0;
    for (const { props } of functions) reserved += props.ReservedConcurrentExecutions ?? 0;
    return {
      AccountLimit: {
        ConcurrentExecutions: CONCURRENCY,
        UnreservedConcurrentExecutions: CONCURRENCY - reserved,
      },
      AccountUsage: { FunctionCount: functions.length },
    };
  },
});
