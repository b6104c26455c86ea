// A `from` or `replyTo`, as the compiled catalog has it.

import { bareAddress } from '../../base/address.ts';

export interface SenderTemplate {
  /** As the catalog has it. */
  written: string;
  /** Templates for the display name, and for the part before the @. */
  name: string;
  local: string;
  domain: string;
}

/** With no Liquid in it, it is a header's value already. */
export type Sender = string | SenderTemplate;

/** From the first Liquid tag to the last. */
const ALL_THAT_VARIES = /\{[{%].*[%}]\}/s;

/** The bare address, with `filler` in place of whatever in it depends on the event. */
export function addressOf(sender: Sender, filler: string): string {
  if (typeof sender === 'string') return bareAddress(sender) ?? sender;
  return `${sender.local.replace(ALL_THAT_VARIES, filler)}@${sender.domain}`;
}

export const asWritten = (sender: Sender | undefined): string | undefined =>
  typeof sender === 'object' ? sender.written : sender;
