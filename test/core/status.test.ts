import fc from 'fast-check';
import { statusOf } from '../../core/notification/status.ts';
import { withAttempt, withReceipt, withResult } from '../../core/notification/transitions.ts';

const attempt = { id: 'a', at: 0, provider: 'ses', to: 'x' };
const sending = withAttempt(
  { class: 'transactional', expiresAt: 1e9, attempts: [], receipts: [], decisions: [] },
  attempt,
);
const KINDS = ['sent', 'soft_bounce', 'delivered', 'hard_bounce', 'complaint'];
const STATUS_OF = ['sent', 'bounced', 'delivered', 'bounced', 'complained'];

const record = (notification, fact) =>
  KINDS.includes(fact)
    ? withReceipt(notification, attempt, { kind: fact, at: 1 })
    : withResult(notification, 'a', { kind: fact, code: 'c', providerMessageId: 'm' }, [1000], {
        now: 1,
        jitter: 0,
      });

test('the strongest receipt decides, whatever the order and repeats of receipts and the outcome', () => {
  const stories = fc
    .tuple(
      fc.array(fc.constantFrom(...KINDS), { minLength: 1 }),
      fc.constantFrom('accepted', 'unknown'),
    )
    .chain(([kinds, outcome]) =>
      fc.shuffledSubarray([...kinds, outcome, outcome], { minLength: kinds.length + 2 }),
    );
  fc.assert(
    fc.property(
      stories,
      (facts) =>
        statusOf(facts.reduce(record, sending)).status ===
        STATUS_OF[Math.max(...facts.map((fact) => KINDS.indexOf(fact)))],
    ),
    { seed: 1 },
  );
});

test.each([
  [{ kind: 'accepted', providerMessageId: 'm' }, 'sent'],
  [{ kind: 'unknown', code: 'c' }, 'unknown'],
  [{ kind: 'rejected', code: 'c' }, 'failed'],
  [{ kind: 'retry', code: 'c' }, 'deferred'],
  [{ kind: 'retry', code: 'c', obstacle: 'throttled' }, 'deferred'],
])('the outcome %j gives %s, and recording it again changes nothing', (outcome, status) => {
  const once = withResult(sending, 'a', outcome, [1000], { now: 1, jitter: 0 });
  expect(statusOf(once).status).toBe(status);
  expect(withResult(once, 'a', outcome, [1000], { now: 2, jitter: 0.9 })).toEqual(once);
});
