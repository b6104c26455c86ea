import type { Random } from '../../sandbox/random.ts';
import type { Scheduler } from '../../sandbox/scheduler.ts';
import type { Backend } from './backend.ts';
import { type Kind, type Observations, PRIVATE, type Wanted } from './record.ts';

const MINUTE = 60_000;
/**
 * The part of transactional mail that goes to busy users, and how much one of them gets within ten
 * minutes.
 */
const [BUSY_PART, BURST] = [0.1, 30];

/** Each class's part of the mail, and the most recipients in one of its events. */
const MIX: [Kind, number, number][] = [
  ['security', 0.1, 1],
  ['transactional', 0.5, 1],
  ['marketing', 0.3, 40],
  ['digest', 0.1, 10],
];

export interface Workload {
  notifications: number;
  sendingFor: number;
  /** The plain design has no API, so it gets every event by the bus, and no operator. */
  hasApi: boolean;
}

/**
 * Sets every event, repeat and suppression of a run on the clock. A seed gives each design the same
 * events.
 */
export function scheduleWork(
  clock: Scheduler,
  backend: Backend,
  { fraction }: Random,
  run: Observations,
  { notifications, sendingFor, hasApi }: Workload,
): void {
  const submit = (delay: number, kind: Kind, eventId: string, wanted: Wanted[]): void => {
    const posted = fraction() < 0.3 && hasApi && wanted.length > 0;
    clock.after(delay, () => {
      run.submissions.push({ eventId, at: clock.now, wanted });
      if (posted) void backend.post(kind, eventId, wanted);
      else backend.put(kind, eventId, wanted);
    });
  };
  const suppress = async (address: string): Promise<void> => {
    const times = { askedAt: clock.now, doneAt: Number.POSITIVE_INFINITY };
    run.suppressions.set(address, times);
    await backend.request('PUT', `/v1/suppressions/${address}`);
    times.doneAt = clock.now;
  };
  const isInDoubt = (key: string): boolean =>
    run.calls.some(({ subject, refused, messageId }) => subject === key && !refused && !messageId);

  let made = 0;
  let share = 0;
  for (const [kind, part, most] of MIX) {
    share += part;
    const end = Math.round(share * notifications);
    for (
      let left = kind === 'transactional' ? BUSY_PART * part * notifications : 0;
      left > 0;
      left -= BURST
    ) {
      const [user, start] = [`busy-${made}`, fraction() * (sendingFor - 10 * MINUTE)];
      for (const last = Math.min(end, made + BURST); made < last; ) {
        // A third come at one instant, and race for the user's row.
        const at = start + (fraction() < 1 / 3 ? 0 : fraction() * 10 * MINUTE);
        const key = `n${made++}`;
        submit(at, kind, `e${made}`, [
          { key, kind, user, address: `${PRIVATE}-${user}@example.com` },
        ]);
      }
    }
    while (made < end) {
      const at = fraction() * sendingFor;
      const wanted = Array.from(
        { length: Math.min(end - made, 1 + Math.floor(fraction() * most)) },
        (): Wanted => {
          const key = `n${made++}`;
          const mailbox = fraction();
          const reporting = mailbox < 0.01 ? 'bounce' : mailbox < 0.015 ? 'complaint' : undefined;
          const address = reporting
            ? `${reporting}+${PRIVATE}${Math.floor((fraction() * notifications) / 200)}@simulator.amazonses.com`
            : `${PRIVATE}-${key}@example.com`;
          // From just before the event to ten minutes after, which catches mail that is waiting.
          const delay = at + (fraction() ** 3 * 10 - 0.5) * MINUTE;
          if (mailbox > 0.97 && hasApi) clock.after(delay, () => void suppress(address));
          else if (mailbox > 0.8 && hasApi)
            clock.after(at + 20_000, () => void (isInDoubt(key) && suppress(address)));
          return { key, kind, address };
        },
      );
      submit(at, kind, `e${made}`, wanted);

      const quirk = fraction();
      if (quirk < 0.03) submit(at, kind, `e${made}`, wanted);
      else if (quirk < 0.06) submit(at + fraction() * 30 * MINUTE, kind, `e${made}-again`, wanted);
      else if (quirk < 0.065 && hasApi) submit(at, kind, `e${made}-bad`, []);
    }
  }
}
