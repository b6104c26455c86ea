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
    const page = await ses
      .send(new ListSuppressedDestinationsCommand({ NextToken }))
      .catch((error: Error) => {
        throw new Error(
          `Cannot read SES's suppression list (ses:ListSuppressedDestinations): ${error.message}`,
        );
      });
    NextToken = page.NextToken;
    // SES allows one call a second to everything but sending.
    const pause = NextToken && sleep(SECOND);
    for (const {
      EmailAddress = '',
      Reason = '',
      LastUpdateTime,
    } of page.SuppressedDestinationSummaries ?? [])
      yield {
        line: ++line,
        fields: { email: EmailAddress, reason: Reason, date: LastUpdateTime?.toISOString() ?? '' },
        names: {},
      };
    await pause;
  } while (NextToken);
}
