import { HOUR, iso, MINUTE, SECOND } from '../../base/time.ts';
import { awaitBacklog, judgeDoubt, stepAfter } from '../../core/sending/doubt.ts';

const wait = (until) => ({ kind: 'wait', until });
const again = (why) => ({ kind: 'send_again', why });
const unconfirmed = (why) => ({ kind: 'unconfirmed', why });

const silent = { witness: { sentAt: MINUTE } };
const heard = { witness: { sentAt: MINUTE, receivedAt: 2 * MINUTE } };
const noWitnesses = { canBeWitnessed: false };
const byMail = { dropsRepeats: false, givesReceipts: true, canBeWitnessed: true };
const byChat = { givesReceipts: false, canBeWitnessed: false, step: 10 * SECOND };

// The attempt was made at 0.
test.each([
  ['security', 'with no receipt to wait for', byChat, 10 * SECOND, again('no_receipts')],
  ['transactional', 'with none, before its retry step', byChat, 0, wait(10 * SECOND)],
  ['transactional', 'with none, at that step', byChat, 10 * SECOND, again('no_receipts')],
  ['marketing', 'with none', byChat, 10 * SECOND, unconfirmed('no_witness_possible')],
  ['security', 'before 30 seconds', {}, 29 * SECOND, wait(30 * SECOND)],
  ['security', 'at 30 seconds', {}, 30 * SECOND, again('no_receipt_in_time')],
  ['security', 'before its retry step', { step: 2 * MINUTE }, MINUTE, wait(2 * MINUTE)],
  ['transactional', 'with nothing accepted since', {}, MINUTE, wait(3 * MINUTE)],
  ['transactional', "while the witness's receipt is new", heard, 3 * MINUTE, wait(7 * MINUTE)],
  [
    'transactional',
    'once that is five minutes old',
    heard,
    7 * MINUTE,
    again('receipts_up_to_date'),
  ],
  [
    'transactional',
    'with a witness, before its retry step',
    { ...heard, step: 30 * MINUTE },
    7 * MINUTE,
    wait(30 * MINUTE),
  ],
  ['transactional', 'with no receipt, just before an hour', silent, 59 * MINUTE, wait(HOUR)],
  ['transactional', 'with no receipt, after an hour', silent, HOUR, again('no_receipt_in_time')],
  ['transactional', 'where no witness is possible', noWitnesses, MINUTE, wait(HOUR)],
  ['marketing', 'with a witness, before an hour', heard, 7 * MINUTE, wait(HOUR)],
  ['marketing', 'with a witness, after an hour', heard, HOUR, again('receipts_up_to_date')],
  ['marketing', 'with no receipt, after an hour', silent, HOUR, wait(62 * MINUTE)],
  [
    'digest',
    'six hours after the provider accepted one that has no receipt',
    silent,
    6 * HOUR + MINUTE,
    unconfirmed('receipts_behind'),
  ],
  [
    'digest',
    'when that receipt has only just come',
    { witness: { sentAt: 0, receivedAt: 6 * HOUR } },
    6 * HOUR,
    wait(6 * HOUR + 5 * MINUTE),
  ],
  [
    'digest',
    'after a day in which the provider accepted nothing',
    {},
    24 * HOUR,
    wait(24 * HOUR + 2 * MINUTE),
  ],
  [
    'marketing',
    'where no witness is possible',
    noWitnesses,
    30 * SECOND,
    unconfirmed('no_witness_possible'),
  ],
  [
    'marketing',
    'where repeats are dropped, before its step',
    { dropsRepeats: true, step: MINUTE },
    0,
    wait(MINUTE),
  ],
  [
    'marketing',
    'where repeats are dropped',
    { dropsRepeats: true, ...noWitnesses },
    0,
    again('idempotent'),
  ],
])('%s mail in doubt, %s', (klass, _, given, now, verdict) => {
  expect(judgeDoubt({ class: klass, at: 0, step: 0, ...byMail, ...given }, now)).toEqual(verdict);
});

test.each([
  ['ses', [false, false], 20],
  ['ses', [true, false], 10],
  ['ses', [false, true], 0],
  ['fcm', [false, true], 0],
  ['solapi', [true, true], 20],
])(
  'at %s, after doubts that met an outage or not (%j), the step is %i',
  (provider, outages, step) => {
    const attempts = outages.map((outage) => ({ provider, outcome: 'unknown', outage }));
    expect(
      stepAfter(attempts.at(-1), { attempts, receipts: [], decisions: [] }, [10, 20, 30]),
    ).toBe(step);
  },
);

describe('the receipts queue', () => {
  const NOW = HOUR;
  const seen = (firstAgo, lastAgo) => [
    {
      reason: 'receipts_backlog',
      after: 0,
      at: NOW - lastAgo,
      inputs: { since: iso(NOW - firstAgo) },
    },
  ];

  test.each([
    ['is empty', 0, 0, [], false],
    ['has one in flight', 0, 1, [], true],
    ['has had some in flight for a minute', 0, 9, seen(MINUTE, 10 * SECOND), true],
    [
      'has had some in flight for longer, as a busy one does',
      0,
      9,
      seen(61 * SECOND, 10 * SECOND),
      false,
    ],
    ['has one in flight after a gap in our own looks', 0, 1, seen(10 * MINUTE, 9 * MINUTE), true],
    ['has had one waiting for half an hour', 1, 0, seen(30 * MINUTE, 10 * SECOND), true],
  ])('%s', (_, waiting, inFlight, decisions, waits) => {
    expect(awaitBacklog({ decisions, attempts: [] }, { waiting, inFlight }, NOW)?.reason).toBe(
      waits ? 'receipts_backlog' : undefined,
    );
  });
});
