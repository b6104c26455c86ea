import type { World } from '../world.ts';
import type { Operations } from './protocol.ts';

/** Lambda's default quota. */
const CONCURRENCY = 1000;

export const lambdaOperations = ({ resources }: World): Operations => ({
  GetAccountSettings: (_, authorize) => {
    authorize('lambda:GetAccountSettings', '*');
    const functions = resources.all('Lambda::Function');
    const reserved = functions.reduce(
      (sum, { props }) => sum + (props.ReservedConcurrentExecutions ?? 0),
      0,
    );
    return {
      AccountLimit: {
        ConcurrentExecutions: CONCURRENCY,
        UnreservedConcurrentExecutions: CONCURRENCY - reserved,
      },
      AccountUsage: { FunctionCount: functions.length },
    };
  },
});
