// Every function loads the rules, and they need this. entry.ts would bring Liquid with it.

import { CHANNELS, type Channel } from '../../channels/specs.ts';
import type { Entry } from './entry.ts';

/** The channels that an entry has templates for. */
export const channelsIn = (entry: Pick<Entry, 'channels'> | undefined): Channel[] =>
  CHANNELS.filter((channel) => entry?.channels?.[channel]);
