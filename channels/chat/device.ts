// A chat device is the URL that a service gives out for posting to one of its channels.

import * as v from 'valibot';
import { DeviceText } from '../provider.ts';

export interface ChatDevice {
  url: string;
}

type ChatSchema<Kind extends string> = v.StrictObjectSchema<
  { kind: v.LiteralSchema<Kind, undefined>; url: v.GenericSchema<string> },
  undefined
>;

/** `isOfService` judges the host and the path. `rule` says what the URL must be, for an error. */
export function chatDevice<Kind extends string>(
  kind: Kind,
  isOfService: (url: URL) => boolean,
  rule: string,
): { schema: ChatSchema<Kind>; address: 'url' } {
  function isAllowed(text: string): boolean {
    if (!URL.canParse(text)) return false;
    const url = new URL(text);
    if (url.protocol !== 'https:' || url.username || url.password || url.port) return false;
    return isOfService(url);
  }
  const url = v.pipe(DeviceText, v.check(isAllowed, rule));
  return { schema: v.strictObject({ kind: v.literal(kind), url }), address: 'url' };
}
