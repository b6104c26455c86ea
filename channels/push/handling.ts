import { hash } from '../../base/hash.ts';
import { DAY, SECOND } from '../../base/time.ts';
import type { Message } from '../adapter.ts';

/** FCM refuses a longer life. */
const LONGEST = 28 * DAY;

/** How a push service is to treat a message, in the words of RFC 8030. A repeat replaces a copy that still waits under its `topic`. */
export function handlingOf({ notification, isBulk }: Message): {
  ttl: number;
  topic: string;
  urgency: 'high' | 'normal';
} {
  return {
    // Apple refuses 0.
    ttl: Math.max(1, Math.floor(Math.min(notification.expiresAt - Date.now(), LONGEST) / SECOND)),
    topic: hash(notification.id),
    urgency: isBulk ? 'normal' : 'high',
  };
}
