import { hash } from '../../base/hash.ts';
import { DAY, SECOND } from '../../base/time.ts';
import type { Message } from '../adapter.ts';

/** FCM refuses a longer life. */
const LONGEST = 28 * DAY;

/** How a push service is to treat a message, in the words of RFC 8030. */
interface Handling {
  /** In seconds. */
  ttl: number;
  /** A repeat replaces a copy that still waits under the same topic. */
  topic: string;
  urgency: 'high' | 'normal';
}

export function handlingOf({ notification, isBulk }: Message): Handling {
  const life = Math.min(notification.expiresAt - Date.now(), LONGEST);
  return {
    // Apple refuses 0.
    ttl: Math.max(1, Math.floor(life / SECOND)),
    topic: hash(notification.id),
    urgency: isBulk ? 'normal' : 'high',
  };
}
