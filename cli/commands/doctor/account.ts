import { GetAccountSettingsCommand, type LambdaClient } from '@aws-sdk/client-lambda';
import { GetAccountCommand, type SESv2Client, type SendQuota } from '@aws-sdk/client-sesv2';
import { dailyRoom, UNMEASURED } from '../../../core/sending/allowance.ts';
import { type Finding, fail, finding, ok, refused, type Verdict, warn } from './finding.ts';

/** Lambda keeps 100 unreserved, and the least reservation is 2 for each of three functions. */
const ROOM_TO_RESERVE = 106;

const raise = (region: string, service: string, code: string, value: number): string =>
  `aws service-quotas request-service-quota-increase --region ${region} --service-code ${service} --quota-code ${code} --desired-value ${value}`;

function checkQuota(
  region: string,
  { Max24HourSend: daily = -1, SentLast24Hours: sent = 0, MaxSendRate }: SendQuota,
): Verdict {
  const limit = daily < 0 ? 'with no daily limit' : `of ${daily.toLocaleString('en')} allowed`;
  const detail = `${sent.toLocaleString('en')} sent in 24 hours, ${limit}, at up to ${MaxSendRate} a second.`;
  const quota = { ...UNMEASURED, sent, daily: daily < 0 ? undefined : daily };
  const cure = `Run: ${raise(region, 'ses', 'L-804C8AE8', 2 * daily)}`;
  if (dailyRoom(quota, 'transactional') === 0)
    return fail(`${detail} Even transactional mail now waits.`, cure);
  return dailyRoom(quota, 'marketing') === 0
    ? warn(`${detail} Marketing and digest mail now waits.`, cure)
    : ok(detail);
}

export async function checkSesAccount(ses: SESv2Client): Promise<Finding[]> {
  try {
    const {
      ProductionAccessEnabled,
      SendingEnabled,
      EnforcementStatus,
      SendQuota = {},
    } = await ses.send(new GetAccountCommand());
    const region = await ses.config.region();
    const answer = "Answer SES's case in the AWS Support Center.";
    const access = ProductionAccessEnabled
      ? ok(`The account has production access in ${region}.`)
      : fail(
          `The account is in the SES sandbox in ${region}, so mail reaches only verified addresses.`,
          `Run: aws sesv2 put-account-details --region ${region} --production-access-enabled --mail-type TRANSACTIONAL --website-url <your site>`,
        );
    const sending = !SendingEnabled
      ? fail(
          'Sending is paused for the account.',
          EnforcementStatus === 'SHUTDOWN'
            ? answer
            : `Run: aws sesv2 put-account-sending-attributes --region ${region} --sending-enabled`,
        )
      : EnforcementStatus === 'PROBATION'
        ? warn('SES has the account under review.', answer)
        : ok('Sending is enabled.');
    return [
      finding('ses_access', access),
      finding('ses_sending', sending),
      finding('ses_quota', checkQuota(region, SendQuota)),
    ];
  } catch (error) {
    return [finding('ses_account', refused(error as Error, 'ses:GetAccount'))];
  }
}

export async function checkConcurrency(
  lambda: LambdaClient,
  reserved: number | null,
): Promise<Verdict> {
  try {
    const { AccountLimit } = await lambda.send(new GetAccountSettingsCommand());
    const { ConcurrentExecutions: total = 0, UnreservedConcurrentExecutions: free = 0 } =
      AccountLimit ?? {};
    const detail = `The account may run ${total} functions at once, ${free} of them unreserved.`;
    if (reserved !== null)
      return ok(`${detail} Each security function has ${reserved} of its own.`);
    const cure = 'reservedSecurityWorkers: 2 on the construct, and deploy.';
    const more = raise(
      await lambda.config.region(),
      'lambda',
      'L-B99A9384',
      Math.max(1000, total + ROOM_TO_RESERVE),
    );
    return warn(
      `${detail} None is reserved for security mail, so any busy function can delay it.`,
      free >= ROOM_TO_RESERVE ? `Set ${cure}` : `Run: ${more}\nThen set ${cure}`,
    );
  } catch (error) {
    return refused(error as Error, 'lambda:GetAccountSettings');
  }
}
