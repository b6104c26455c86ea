import { setTimeout as sleep } from 'node:timers/promises';
import { ListSuppressedDestinationsCommand, SESv2Client } from '@aws-sdk/client-sesv2';
import { SECOND } from '../../../base/time.ts';
import type { Row } from '../../rows/row.ts';
import type { Target } from '../../terminal/target.ts';

/** The account's suppression list, as rows. Their `line` is their place in it. */
export async function* readSesList(aws: Target['aws']): AsyncGenerator<Row> {
  const ses = new SESv2Client(aws);
  let line = 0;
  let NextToken: string | undefined;
  do {
    const list = new ListSuppressedDestinationsCommand({ NextToken });
    const page = await ses.send(list).catch((error: Error) => {
      throw new Error(
        `Cannot read SES's suppression list (ses:ListSuppressedDestinations): ${error.message}`,
      );
    });
    NextToken = page.NextToken;
    // SES allows one call a second to everything but sending. The rows are used during the wait.
    const pause = NextToken ? sleep(SECOND) : undefined;
    for (const destination of page.SuppressedDestinationSummaries ?? []) {
      const { EmailAddress: email = '', Reason: reason = '', LastUpdateTime } = destination;
      const date = LastUpdateTime?.toISOString() ?? '';
      line++;
      yield { line, fields: { email, reason, date }, names: {} };
    }
    await pause;
  } while (NextToken);
}
