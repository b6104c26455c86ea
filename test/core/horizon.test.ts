import { CALL_DEADLINE } from '../../channels/adapter.ts';
import { LEASE_SECONDS } from '../../core/notification/model.ts';
import { horizonOf, triesToBook } from '../../core/sending/horizon.ts';

const BY_URGENCY = ['security', 'transactional', 'marketing'];

describe.each([0.5, 1, 3, 5, 14, 5000])('at %d a second', (rate) => {
  test('a more urgent class may book further ahead', () => {
    const [security, transactional, marketing] = BY_URGENCY.map((klass) => horizonOf(klass, rate));
    expect(security).toBeGreaterThan(transactional);
    expect(transactional).toBeGreaterThan(marketing);
    expect(horizonOf('digest', rate)).toBe(marketing);
  });

  test.each(BY_URGENCY)("%s mail's last try leaves time for its call", (klass) => {
    const latestTurn = triesToBook(klass, rate) * horizonOf(klass, rate);
    expect(latestTurn).toBeGreaterThan(0);
    expect(latestTurn + CALL_DEADLINE).toBeLessThan(LEASE_SECONDS * 1000);
  });
});
