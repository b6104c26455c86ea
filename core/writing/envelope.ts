// Renders what a mail has besides its parts: whom it is from, where replies go, and its thread.

import { isLocalPart } from '../../base/address.ts';
import { hash } from '../../base/hash.ts';
import type { Envelope } from '../../channels/adapter.ts';
import { formatUntrustedMailbox } from '../../channels/email/headers.ts';
import type { Type } from '../catalog/compiled.ts';
import type { TemplateFault } from './fault.ts';
import { renderIdentifier } from './keys.ts';
import { type Rendered, render } from './liquid.ts';
import { oneLine } from './print.ts';
import type { Sender } from './sender.ts';
import type { Settings } from './settings.ts';

export type PartFault = TemplateFault & { part: string };

type RenderedEnvelope = { envelope: Envelope; fault?: undefined } | { fault: PartFault };

/** `domain` is the catalog's, so that the mails of all its types can share a thread. */
export function renderEnvelope(
  type: Type,
  domain: string,
  variables: object,
  settings: Settings,
): RenderedEnvelope {
  const envelope: Envelope = { from: '' };
  for (const part of ['from', 'replyTo'] as const) {
    const sender = type[part];
    if (sender === undefined) continue;
    const header = renderSender(sender, variables, settings);
    if (header.fault) return { fault: { ...header.fault, part } };
    envelope[part] = header.text;
  }
  if (type.thread === undefined) return { envelope };

  const thread = renderIdentifier(type.thread, variables, settings.deadline);
  if (thread.fault) return { fault: { ...thread.fault, part: 'thread' } };
  // A condition may leave a mail out of any thread.
  const value = thread.text.trim();
  if (value) envelope.threadId = `<${hash('thread', value)}@${domain}>`;
  return { envelope };
}

/** Some servers pass `a%b.com@ours` or `b.com!a@ours` on to b.com, and some read `=?` anywhere. */
const LEADS_ELSEWHERE = /[%!]|=\?/;

/** The name and the address are rendered apart, so that no value can reach from one to the other. */
function renderSender(sender: Sender, variables: object, settings: Settings): Rendered {
  if (typeof sender === 'string') return { text: sender };
  const name = render(sender.name, variables, settings);
  if (name.fault) return name;
  const local = renderIdentifier(sender.local, variables, settings.deadline);
  if (local.fault) return local;
  if (!isLocalPart(local.text) || LEADS_ELSEWHERE.test(local.text)) {
    const cause = 'must have, before its @, up to 64 letters, digits or marks such as + - _ and =';
    return { fault: { cause } };
  }
  const address = `${local.text}@${sender.domain}`;
  return { text: formatUntrustedMailbox({ name: oneLine(name.text), address }) };
}
