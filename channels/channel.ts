import type * as v from 'valibot';
import type { Excess, Parts } from './templates.ts';

/** All that the rest of Postroom knows of a channel. Each channel's `channel.ts` exports one. */
export interface ChannelSpec {
  /** What an editor shows for the channel's key in a catalog. */
  description: string;
  /** What the hosted pages call it, in English and wherever core/words/ has no word for it. */
  label: string;
  /** What a catalog writes under the channel's key. */
  templates: v.GenericSchema & { entries: v.ObjectEntries };
  /** Those keys of `templates` that hold a map of templates, and not one. */
  maps?: readonly string[];
  /**
   * Where a message goes:
   * - `email` and `phone`: to that field of the recipient.
   * - `user`: to the user's id itself.
   * - `devices`: to each phone or browser of the user's. A device has one user at a time.
   * - `endpoints`: to each URL that the user has registered. One that fails is that user's own
   *   trouble, so these calls have their own lane, no outages and no alarm.
   */
  reaches: 'email' | 'phone' | 'user' | 'devices' | 'endpoints';
  /**
   * Which messages wait for morning, unless the catalog says otherwise:
   * - `all`: all but security's.
   * - `bulk`: marketing and digest messages.
   * - `if_chosen`: the same, but only for a user who has chosen hours of their own.
   * - `never`: none, whatever the catalog says.
   */
  quietHours: 'all' | 'bulk' | 'if_chosen' | 'never';
  /**
   * The retry steps, unless the catalog gives others:
   * - `by_class`: those of the type's class.
   * - `prompt`: the same, but a transactional message gives up within about an hour.
   * - `patient`: about 15 hours of them, in every class.
   */
  retries: 'by_class' | 'prompt' | 'patient';
  /** Others read it too, so it has no unsubscribe or preference link, which acts for one user. */
  isShared?: true;
  /** Otherwise, white space at either end of each rendered part is dropped. */
  keepsWhitespace?: true;
  /** The only countries whose phones it reaches. Otherwise the stack says which are allowed. */
  countries?: readonly string[];
  /**
   * Why the channel cannot carry a rendered message, if it cannot. It is asked at synth with the
   * type's example, at intake, and before the message is sent.
   */
  excessIn?(parts: Parts): Excess | undefined;
}
