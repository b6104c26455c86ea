import { SLICE, simulate } from './simulate.ts';

test('a slice under faults loses nothing, repeats nothing, breaks no invariant, and replays exactly', async () => {
  const [first, second] = await Promise.all([simulate(SLICE), simulate(SLICE)]);
  expect(first).toMatchObject({
    code: 0,
    notifications: 150,
    duplicates: 0,
    lost: 0,
    violations: 0,
  });
  expect(second).toEqual(first);
});

test('the plain design sends duplicates under the same faults', async () => {
  expect((await simulate(`${SLICE} --design plain`)).duplicates).toBeGreaterThan(0);
});

test('racing workers and crashes break no cap or digest, and nothing follows an opt-out, cancel, pause or erasure', async () => {
  const report = await simulate(`${SLICE} --policy`);
  expect(report).toMatchObject({
    code: 0,
    notifications: 150,
    duplicates: 0,
    lost: 0,
    violations: 0,
  });
  expect(Object.keys(report.statuses)).toEqual(
    expect.arrayContaining(['frequency_cap', 'digested', 'unsubscribed', 'cancelled']),
  );
});

test('every channel carries traffic under faults, mail fails over, and no invariant breaks', async () => {
  const report = await simulate('--channels --seed 3 --notifications 140');
  expect(report).toMatchObject({ code: 0, violations: 0 });
  expect(Object.keys(report.accepted_by_channel).join(' ')).toBe(
    'email inbox kakao outcome push sms webhook',
  );
  expect(
    report.mailers.split(', ').filter((name) => report.accepted_by_provider[name]).length,
  ).toBeGreaterThan(2);
  expect(Math.min(...Object.values(report.met))).toBeGreaterThan(0);
});
