import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import packet from 'dns-packet';
import { doctorCommand } from '../../cli/commands/doctor/command.ts';
import { Dns } from '../../cli/commands/doctor/dns.ts';
import { examine } from '../../cli/commands/doctor/examine.ts';
import { checkIdentity, checkMailFrom, checkSigning } from '../../cli/commands/doctor/identity.ts';
import { checkPipeline } from '../../cli/commands/doctor/pipeline.ts';
import { checkRecords } from '../../cli/commands/doctor/records.ts';
import { AwsError } from '../../sandbox/aws/protocol.ts';
import { stackOf, start } from '../journeys/room.ts';
import { runCommand } from './in-process.ts';
import { postroom } from './run-postroom.ts';

const stack = stackOf();
const [SERVFAIL, NXDOMAIN] = [2, 3];

/** Records by "TYPE name". */
let zone = {};
let server: string;
const socket = createSocket('udp4', (message, { port, address }) => {
  const { id, questions } = packet.decode(message);
  const [{ type, name }] = questions;
  const found = zone[`${type} ${name.toLowerCase()}`] ?? NXDOMAIN;
  const [flags, records] = Array.isArray(found) ? [0, found] : [found, []];
  const answers = records.map((data) => ({
    type,
    name,
    data: type === 'MX' ? { preference: 10, exchange: data } : data,
  }));
  socket.send(
    packet.encode({
      id,
      type: 'response',
      flags: flags | packet.RECURSION_AVAILABLE,
      questions,
      answers,
    }),
    port,
    address,
  );
});
beforeAll(async () => {
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  server = `127.0.0.1:${socket.address().port}`;
});
afterAll(() => socket.close());

const [DKIM, SPF, BOUNCES, MX, DMARC, OWN_DMARC] = [
  'CNAME a._domainkey.shop.co.uk',
  'TXT bounce.shop.co.uk',
  'MX bounce.shop.co.uk',
  'MX news.shop.co.uk',
  'TXT _dmarc.shop.co.uk',
  'TXT _dmarc.news.shop.co.uk',
];
const SOUND = {
  [DKIM]: ['A.dkim.eu-west-1.amazonses.com'],
  [SPF]: ['other=1', ['v=spf1 include:amazon', 'ses.com ~all']],
  [BOUNCES]: ['feedback-smtp.eu-west-1.amazonses.com'],
  [MX]: ['mx.shop.co.uk'],
  [DMARC]: ['v=DMARC1; p=reject'],
};

function senderWith({ dkim, mailFrom, ...rest } = {}) {
  const identity = {
    name: 'shop.co.uk',
    VerifiedForSendingStatus: true,
    DkimAttributes: {
      Status: 'SUCCESS',
      SigningEnabled: true,
      Tokens: ['a'],
      SigningHostedZone: 'dkim.eu-west-1.amazonses.com',
      ...dkim,
    },
    MailFromAttributes: {
      MailFromDomain: 'bounce.shop.co.uk',
      MailFromDomainStatus: 'SUCCESS',
      ...mailFrom,
    },
    ...rest,
  };
  return { domain: 'news.shop.co.uk', region: 'eu-west-1', identity, signer: identity };
}

test.each(
  [
    ['a sound zone', {}, {}],
    [
      'no SPF',
      { [SPF]: [] },
      { spf: 'fail' },
      'bounce.shop.co.uk TXT "v=spf1 include:amazonses.com ~all"',
    ],
    [
      'two SPF records',
      { [SPF]: ['v=spf1 include:amazonses.com ~all', 'v=spf1 -all'] },
      { spf: 'fail' },
      'more than one',
    ],
    ['SES after all', { [SPF]: ['v=spf1 -all include:amazonses.com'] }, { spf: 'fail' }],
    ['SES refused', { [SPF]: ['v=spf1 -include:amazonses.com'] }, { spf: 'fail' }],
    [
      'a mistyped term',
      { [SPF]: ['v=spf1 include:amazonses.com ipv4:192.0.2.1'] },
      { spf: 'fail' },
      'not an SPF term',
    ],
    ['SPF for anyone', { [SPF]: ['v=spf1 +all'] }, { spf: 'warn' }],
    [
      'SES by redirect and include',
      {
        [SPF]: ['v=spf1 mx redirect=a.test'],
        'TXT a.test': ['V=SPF1 ip4:192.0.2.0/24 include:AmazonSES.com. -all'],
      },
      {},
    ],
    [
      'an SPF loop',
      { [SPF]: ['v=spf1 include:bounce.shop.co.uk'] },
      { spf: 'fail' },
      'more than 10',
    ],
    [
      "another region's MX",
      { [BOUNCES]: ['feedback-smtp.us-east-1.amazonses.com'] },
      { mail_from_mx: 'fail' },
      'MX 10 feedback-smtp.eu-west-1',
    ],
    [
      'a second MAIL FROM MX',
      { [BOUNCES]: [...SOUND[BOUNCES], 'mx.test'] },
      { mail_from_mx: 'fail' },
    ],
    ['a null MX', { [MX]: ['.'] }, { mx: 'warn' }, 'null MX'],
    [
      'no DKIM',
      { [DKIM]: NXDOMAIN },
      { dkim_records: 'fail', dmarc_alignment: 'warn' },
      'a._domainkey.shop.co.uk CNAME a.dkim.eu-west-1.amazonses.com',
    ],
    [
      'neither DKIM nor SPF',
      { [DKIM]: ['x.test'], [SPF]: [] },
      { dkim_records: 'fail', spf: 'fail', dmarc_alignment: 'fail' },
    ],
    ['no DMARC', { [DMARC]: NXDOMAIN }, { dmarc: 'fail' }, 'Add: _dmarc.shop.co.uk TXT'],
    [
      'no DMARC, whose cure leaves a warning',
      { [DMARC]: NXDOMAIN },
      { dmarc: 'fail' },
      'warns until you raise it',
    ],
    [
      'two DMARC records',
      { [DMARC]: ['v=DMARC1; p=none', 'v=DMARC1; p=reject'] },
      { dmarc: 'fail' },
    ],
    ['a mistyped policy', { [DMARC]: ['v=DMARC1; p=rejct'] }, { dmarc: 'fail' }],
    [
      'quarantine for a part of the mail',
      { [DMARC]: ['v=DMARC1; p=quarantine; pct=10'] },
      { dmarc: 'warn' },
      'remove pct',
    ],
    ['reject for a part, and so quarantine for all', { [DMARC]: ['v=DMARC1;p=reject;pct=0'] }, {}],
    [
      'no policy for subdomains',
      { [DMARC]: ['v=DMARC1; p=reject; sp=none'] },
      { dmarc: 'warn' },
      'sp=quarantine',
    ],
    [
      "the subdomain's own policy",
      { [OWN_DMARC]: ['v=DMARC1;p=reject;sp=none'], [DMARC]: SERVFAIL },
      {},
    ],
    [
      'strict DKIM',
      { [DMARC]: ['v=DMARC1; p=reject; adkim=s'] },
      { dmarc_alignment: 'warn' },
      'adkim=r',
    ],
    [
      'both strict',
      { [DMARC]: ['v=DMARC1; p=reject; adkim = s; aspf=S'] },
      { dmarc_alignment: 'fail' },
    ],
    [
      'a failed lookup of DKIM',
      { [DKIM]: SERVFAIL },
      { dkim_records: 'unknown', dmarc_alignment: 'unknown' },
    ],
    [
      'a failed lookup of an include',
      { [SPF]: ['v=spf1 include:a.test'], 'TXT a.test': SERVFAIL },
      { spf: 'unknown' },
    ],
    [
      'a failed lookup of DMARC',
      { [OWN_DMARC]: SERVFAIL },
      { dmarc: 'unknown', dmarc_alignment: 'unknown' },
      'Could not check',
    ],
  ].map(([name, changes, levels, words = '']) => [name, changes, levels, words]),
)('DNS with %s', async (_, changes, levels, words) => {
  zone = { ...SOUND, ...changes };
  const verdicts = Object.entries(
    await checkRecords(new Dns(server), 'news.shop.co.uk', senderWith()),
  );
  const faults = verdicts.filter(([, { level }]) => level !== 'ok');
  expect(Object.fromEntries(faults.map(([check, { level }]) => [check, level]))).toEqual(levels);
  expect(faults.map(([, { detail, cure }]) => `${detail} ${cure}`).join()).toContain(words);
});

test('a DKIM key of your own is looked for as TXT', async () => {
  const sender = senderWith({ dkim: { SigningAttributesOrigin: 'EXTERNAL' } });
  for (const [key, level] of [
    ['p=MIIB', 'ok'],
    ['v=DKIM1; p=', 'fail'],
  ]) {
    zone = { 'TXT a._domainkey.shop.co.uk': [key] };
    expect((await checkRecords(new Dns(server), sender.domain, sender)).dkim_records.level).toBe(
      level,
    );
  }
});

test.each([
  [checkIdentity, { VerifiedForSendingStatus: false }, 'fail', 'DKIM'],
  [checkSigning, { dkim: { Status: 'PENDING' } }, 'fail', 'CNAME a.dkim.eu-west-1'],
  [checkSigning, { dkim: { SigningEnabled: false } }, 'fail', '--signing-enabled'],
  [checkMailFrom, { mailFrom: { MailFromDomainStatus: 'PENDING' } }, 'warn', 'MX 10'],
  [
    checkMailFrom,
    { mailFrom: { MailFromDomainStatus: 'FAILED', BehaviorOnMxFailure: 'REJECT_MESSAGE' } },
    'fail',
    'stopped looking',
  ],
])('%p of %j', (check, identity, level, cure) => {
  expect(check(senderWith(identity))).toMatchObject({ level, cure: expect.stringContaining(cure) });
});

test('a late sweep, a failing lane, a silent feed and a provider with no feed are found', () => {
  const findings = checkPipeline({
    now: '2027-03-01T12:06:00Z',
    swept_at: '2027-03-01T12:00:00Z',
    providers: ['ses', 'postmark', 'resend'],
    feeds: ['resend'],
    lanes: [true, false, null].map((heard) => ({
      class: `${heard}`,
      failing: heard === null,
      receipts_heard: heard,
    })),
  });
  expect(findings.map(({ check, level }) => `${check} ${level}`).join()).toBe(
    'sweep fail,lanes fail,receipts ok,receipts fail,receipts skipped,feed warn',
  );
});

test("a sandbox passes with DNS skipped, and with --dns the cures are the zone's missing records", async () => {
  const room = await start(stack);
  await room.advance('1m');
  zone = {};
  const plain = await postroom(['doctor', '--url', room.url]);
  const bare = await runCommand(doctorCommand, '--url', room.url, '--dns', server, '--json');
  expect([plain.code, bare.code]).toEqual([0, 2]);
  expect(plain.stdout).toMatch(/^skipped +dns +This is a sandbox/m);
  expect(plain.stdout).toMatch(
    /^ok +identity +no-reply@example.com: The identity example.com is verified/m,
  );

  const failures = (findings) => findings.filter(({ level }) => level === 'fail');
  const cures = failures(JSON.parse(bare.text).findings)
    .map(({ cure }) => cure)
    .join('\n');
  for (const [, name, type, value] of cures.matchAll(/^Add: (\S+) (\w+) "?(.*?)"?$/gm))
    zone[`${type} ${name}`] = [value];
  expect(cures.match(/^Add: /gm)).toHaveLength(4);
  expect(failures(await examine({ url: room.url, dns: server }))).toEqual([]);
});

test("the account's troubles are found, and a refusal is never taken for an answer", async () => {
  const room = await start(stack, { ses: { enabled: false } });
  await room.emit('no_such_event', { email: 'ana@example.com' });
  const { operations } = room.cloud.ses;
  const found = async () =>
    Object.fromEntries(
      (await examine({ url: room.url })).map((one) => [one.check, `${one.level} ${one.cure}`]),
    );
  const failing = (name) => () => {
    throw new AwsError(name, 'No.', 403);
  };
  operations.GetAccount = () => ({
    SendingEnabled: false,
    SendQuota: { Max24HourSend: 200, SentLast24Hours: 170 },
  });
  operations.GetEmailIdentity = failing('NotFoundException');
  expect(await found()).toMatchObject({
    ses_access: expect.stringMatching(/^fail .*--production-access-enabled/),
    ses_sending: expect.stringMatching(/^fail .*--sending-enabled/),
    ses_quota: expect.stringMatching(/^warn .*--desired-value 400/),
    identity: expect.stringMatching(
      /^fail .*create-email-identity --region us-east-1 --email-identity example.com/,
    ),
    dead_letters: expect.stringMatching(/^fail .*dead-letters list rejected --url/),
    lambda_concurrency: expect.stringMatching(/^warn Set reservedSecurityWorkers/),
  });

  operations.GetAccount = failing('AccessDeniedException');
  operations.GetEmailIdentity = operations.GetAccount;
  expect(await found()).toMatchObject({
    ses_account: 'unknown Allow ses:GetAccount to your credentials.',
    identity: 'unknown Allow ses:GetEmailIdentity to your credentials.',
  });
  await expect(examine({ url: room.url, dns: 'not an address' })).rejects.toThrow(
    '--dns must be an IP address',
  );
});

test('lanes fail while SES refuses every mail, and pass once it has gone', async () => {
  const room = await start(stack);
  const found = async (name) =>
    (await examine({ url: room.url })).find(({ check }) => check === name);
  await room.fault('ses', 'paused');
  await room.emit('transactional', { email: 'ana@example.com' });
  expect(await found('lanes')).toMatchObject({
    level: 'fail',
    detail: expect.stringMatching(
      /^1 notification \(transactional email\).*SendingPausedException/,
    ),
    cure: expect.stringContaining('support case'),
  });
  await room.advance('6m');
  expect((await found('lanes')).level).toBe('ok');
  expect((await found('receipts')).detail).toMatch(/^No recent mail has been checked/);
});
