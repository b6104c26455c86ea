import { GetAccountSettingsCommand, type LambdaClient } from '@aws-sdk/client-lambda';
import {
  GetAccountCommand,
  type GetAccountResponse,
  type SESv2Client,
  type SendQuota,
} from '@aws-sdk/client-sesv2';
import { dailyRoom, UNMEASURED } from '../../../core/sending/allowance.ts';
import { withCommas } from '../../terminal/output.ts';
import { type CheckResult, type Finding, fail, finding, ok, refused, warn } from './finding.ts';

/** Lambda keeps 100 unreserved, and the least reservation is 2 for each of three functions. */
const ROOM_TO_RESERVE = 106;

/** Each as Service Quotas names it. */
const QUOTAS = { ses: 'L-804C8AE8', lambda: 'L-B99A9384' };
const USUAL_CONCURRENCY = 1000;

/** The command that asks for more of SES's daily quota, or of Lambda's concurrency. */
const raiseQuota = (region: string, service: keyof typeof QUOTAS, value: number): string =>
  `aws service-quotas request-service-quota-increase --region ${region} ` +
  `--service-code ${service} --quota-code ${QUOTAS[service]} --desired-value ${value}`;

export async function checkSesAccount(ses: SESv2Client): Promise<Finding[]> {
  try {
    const account = await ses.send(new GetAccountCommand());
    const region = await ses.config.region();
    return [
      finding('ses_access', checkAccess(account, region)),
      finding('ses_sending', checkSending(account, region)),
      finding('ses_quota', checkQuota(account.SendQuota ?? {}, region)),
    ];
  } catch (error) {
    return [finding('ses_account', refused(error as Error, 'ses:GetAccount'))];
  }
}

function checkAccess({ ProductionAccessEnabled }: GetAccountResponse, region: string): CheckResult {
  if (ProductionAccessEnabled) return ok(`The account has production access in ${region}.`);
  return fail(
    `The account is in the SES sandbox in ${region}, so mail reaches only verified addresses.`,
    `Run: aws sesv2 put-account-details --region ${region} --production-access-enabled ` +
      '--mail-type TRANSACTIONAL --website-url <your site>',
  );
}

function checkSending(account: GetAccountResponse, region: string): CheckResult {
  const { SendingEnabled, EnforcementStatus } = account;
  const answer = "Answer SES's case in the AWS Support Center.";
  if (!SendingEnabled) {
    const isPausedBySes = EnforcementStatus === 'SHUTDOWN';
    const enable = `aws sesv2 put-account-sending-attributes --region ${region} --sending-enabled`;
    return fail('Sending is paused for the account.', isPausedBySes ? answer : `Run: ${enable}`);
  }
  if (EnforcementStatus === 'PROBATION') return warn('SES has the account under review.', answer);
  return ok('Sending is enabled.');
}

function checkQuota(sendQuota: SendQuota, region: string): CheckResult {
  const { Max24HourSend: daily = -1, SentLast24Hours: sent = 0, MaxSendRate: rate } = sendQuota;
  const isUnlimited = daily < 0;
  const limit = isUnlimited ? 'with no daily limit' : `of ${withCommas(daily)} allowed`;
  const detail = `${withCommas(sent)} sent in 24 hours, ${limit}, at up to ${rate} a second.`;
  const quota = { ...UNMEASURED, sent, daily: isUnlimited ? undefined : daily };
  const cure = `Run: ${raiseQuota(region, 'ses', 2 * daily)}`;
  if (dailyRoom(quota, 'transactional') === 0) {
    return fail(`${detail} Even transactional mail now waits.`, cure);
  }
  if (dailyRoom(quota, 'marketing') === 0) {
    return warn(`${detail} Marketing and digest mail now waits.`, cure);
  }
  return ok(detail);
}

export async function checkConcurrency(
  lambda: LambdaClient,
  reserved: number | null,
): Promise<CheckResult> {
  try {
    const { AccountLimit } = await lambda.send(new GetAccountSettingsCommand());
    const { ConcurrentExecutions: total = 0, UnreservedConcurrentExecutions: free = 0 } =
      AccountLimit ?? {};
    const detail = `The account may run ${total} functions at once, ${free} of them unreserved.`;
    if (reserved !== null) {
      return ok(`${detail} Each security function has ${reserved} of its own.`);
    }
    const cure = 'reservedSecurityWorkers: 2 on the construct, and deploy.';
    const wanted = Math.max(USUAL_CONCURRENCY, total + ROOM_TO_RESERVE);
    const raise = raiseQuota(await lambda.config.region(), 'lambda', wanted);
    return warn(
      `${detail} None is reserved for security mail, so any busy function can delay it.`,
      free >= ROOM_TO_RESERVE ? `Set ${cure}` : `Run: ${raise}\nThen set ${cure}`,
    );
  } catch (error) {
    return refused(error as Error, 'lambda:GetAccountSettings');
  }
}
