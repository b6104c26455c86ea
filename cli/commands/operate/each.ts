import { chunks } from '../../../base/async.ts';
import { PARTLY_FAILED, show } from '../../terminal/output.ts';
import { isRefusal } from './refusal.ts';

/** Few, since in a new account the API shares ten Lambda instances with the mail. */
const AT_ONCE = 4;

interface Result {
  id: string;
  done: boolean;
  message: string;
}

/**
 * Does `act` for each id, and shows what it says of each. One that the API refuses does not stop
 * the others. Any other fault does, and what was done by then is still shown.
 */
export async function actOnEach(
  options: { json?: boolean },
  ids: string[],
  act: (id: string) => Promise<string>,
): Promise<void> {
  const results: Result[] = [];
  let fault: unknown;
  const attempt = async (id: string): Promise<Result> => {
    try {
      return { id, done: true, message: await act(id) };
    } catch (error) {
      if (!isRefusal(error)) fault ??= error;
      return { id, done: false, message: (error as Error).message };
    }
  };
  for (const some of chunks([...new Set(ids)], AT_ONCE)) {
    results.push(...(await Promise.all(some.map(attempt))));
    if (fault) break;
  }
  const lines = results.map(({ id, message }) => `${id}: ${message}`);
  show(options, { results }, lines.length > 0 ? lines : ['There are none.']);
  if (fault) throw fault;
  if (results.some(({ done }) => !done)) process.exitCode = PARTLY_FAILED;
}

export const EACH_HELP =
  '\nExit status: 0 if all were done, 2 if some were refused or not found, and the rest done, ' +
  '1 if it stopped.';
