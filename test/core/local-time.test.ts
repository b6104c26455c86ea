import fc from 'fast-check';
import { nextOccurrence, quietUntil } from '../../core/policy/local-time.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

// Clock changes of an hour, of half an hour, and at midnight; and zones at half and three-quarter
// hours.
const MOMENTS = [
  ['America/New_York', '2027-03-14T07:00Z'],
  ['America/New_York', '2027-11-07T06:00Z'],
  ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
  ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
  ['America/Santiago', '2027-09-05T04:00Z'],
  ['America/Santiago', '2027-04-04T03:00Z'],
  ['Asia/Kolkata', '2027-12-31T18:30Z'],
  ['Asia/Kathmandu', '2028-02-28T18:15Z'],
  ['Pacific/Kiritimati', '2027-06-01T10:00Z'],
];

/** The oracle reads the wall clock from Intl, and does no arithmetic on zones. */
const clocks = new Map(
  MOMENTS.map(([timeZone]) => [
    timeZone,
    new Intl.DateTimeFormat('en-GB', {
      timeZone,
      weekday: 'short',
      hour: '2-digit',
      minute: '2-digit',
    }),
  ]),
);
function wall(zone, time) {
  const [day, hour, minute] = clocks.get(zone).format(time).match(/\w+/g);
  return {
    weekday: 'MonTueWedThuFriSatSun'.indexOf(day) / 3 + 1,
    minute: hour * 60 + Number(minute),
  };
}

const quarter = fc.oneof(fc.nat(95), fc.nat(12)).map((n) => n * 15);
const nearAChange = fc
  .tuple(
    fc.constantFrom(...MOMENTS),
    fc.oneof(fc.integer({ min: -1500, max: 300 }), fc.integer({ min: -90, max: 90 })),
  )
  .map(([[zone, at], offset]) => [zone, Date.parse(at) + offset * MINUTE]);
const changes = (zone, from, to) =>
  (wall(zone, to).minute - wall(zone, from).minute - (to - from) / MINUTE) % 1440 !== 0;

test('quiet hours end when the wall clock leaves them', () => {
  fc.assert(
    fc.property(nearAChange, quarter, quarter, ([zone, now], from, to) => {
      fc.pre(from !== to);
      const isQuiet = (time) => {
        const { minute } = wall(zone, time);
        return from < to ? minute >= from && minute < to : minute >= from || minute < to;
      };
      const until = quietUntil({ from, to }, zone, now);
      expect(until !== undefined).toBe(isQuiet(now));
      if (until === undefined) return;
      expect(until).toBeGreaterThan(now);
      // It is the first time that the clock shows `to`, or within an hour after a change that
      // skipped it.
      if (wall(zone, until).minute !== to)
        expect(changes(zone, until - HOUR - MINUTE, until)).toBe(true);
      for (let time = now + 15 * MINUTE - (now % (15 * MINUTE)); time < until; time += 15 * MINUTE)
        expect(wall(zone, time).minute).not.toBe(to);
      expect(until - now).toBeLessThan(25 * HOUR);
    }),
    { seed: 1, numRuns: 600 },
  );
});

test('a recurrence falls at its local time, once in each day or week', () => {
  fc.assert(
    fc.property(
      nearAChange,
      quarter,
      fc.option(fc.integer({ min: 1, max: 7 }), { nil: undefined }),
      ([zone, now], minute, weekday) => {
        const period = (weekday ? 7 : 1) * 24 * HOUR;
        const first = nextOccurrence({ minute, weekday }, zone, now);
        expect(first).toBeGreaterThan(now);
        expect(first - now).toBeLessThanOrEqual(period + HOUR);
        if (!changes(zone, first - HOUR - MINUTE, first))
          expect(wall(zone, first)).toMatchObject({ minute, ...(weekday && { weekday }) });
        expect(
          Math.abs(nextOccurrence({ minute, weekday }, zone, first) - first - period),
        ).toBeLessThanOrEqual(HOUR);
      },
    ),
    { seed: 1, numRuns: 600 },
  );
});
