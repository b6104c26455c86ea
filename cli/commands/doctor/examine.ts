import { LambdaClient } from '@aws-sdk/client-lambda';
import { SESv2Client } from '@aws-sdk/client-sesv2';
import { Api } from '../../../client/api.ts';
import { isLoopback } from '../../../client/loopback.ts';
import { findTarget, type TargetOptions } from '../../terminal/target.ts';
import { checkConcurrency, checkSesAccount } from './account.ts';
import { Dns } from './dns.ts';
import { type Finding, finding, refused, skipped, unknown, type Verdict } from './finding.ts';
import {
  checkIdentity,
  checkMailFrom,
  checkSigning,
  domainOf,
  readSender,
  type Sender,
} from './identity.ts';
import { checkPaused } from './paused.ts';
import { checkDeadLetters, checkPipeline } from './pipeline.ts';
import { checkRecords } from './records.ts';

async function checkSender(address: string, ses?: SESv2Client, dns?: Dns): Promise<Finding[]> {
  let sender: Sender | undefined;
  let verdicts: Record<string, Verdict | undefined> = {};
  try {
    sender = ses && (await readSender(ses, address));
    if (sender)
      verdicts = {
        identity: checkIdentity(sender),
        dkim: checkSigning(sender),
        mail_from: sender.identity && checkMailFrom(sender),
      };
  } catch (error) {
    const rest = unknown(
      "DKIM, SPF and their alignment depend on SES's identity.",
      'See the identity finding.',
    );
    verdicts = { identity: refused(error as Error, 'ses:GetEmailIdentity'), dkim: rest };
  }
  return Object.entries({
    ...verdicts,
    ...(dns && (await checkRecords(dns, domainOf(address), sender))),
  }).flatMap(([check, verdict]) => (verdict ? finding(check, verdict, address) : []));
}

export async function examine(options: TargetOptions & { dns?: string }): Promise<Finding[]> {
  const target = await findTarget(options);
  const dns =
    options.dns === undefined && isLoopback(target.api.url) ? undefined : new Dns(options.dns);
  const api = new Api(target.api);
  const health = await api.getHealth();
  const aws = { ...target.aws, requestHandler: { connectionTimeout: 5000, socketTimeout: 10_000 } };
  // SES throttles these calls to one a second, and sweep makes some too.
  const ses = health.providers.includes('ses')
    ? new SESv2Client({ ...aws, maxAttempts: 6 })
    : undefined;

  const findings = ses
    ? await checkSesAccount(ses)
    : [
        finding(
          'ses_account',
          skipped("SES is not a provider. Check DKIM and SPF in your provider's console."),
        ),
      ];
  if (!dns)
    findings.push(
      finding(
        'dns',
        skipped('This is a sandbox, so no DNS record was looked up. --dns SERVER does that.'),
      ),
    );
  for (const address of health.senders) findings.push(...(await checkSender(address, ses, dns)));
  const named = `${options.stack ? `--stack ${options.stack}` : `--url ${options.url}`}${options.region ? ` --region ${options.region}` : ''}`;
  return [
    ...findings,
    ...checkPipeline(health, await checkPaused(api)),
    ...(await checkDeadLetters(api, named)),
    finding(
      'lambda_concurrency',
      await checkConcurrency(new LambdaClient(aws), health.reserved_security_workers),
    ),
  ];
}
