// Renders what a mail has besides its parts: whom it is from, where replies go, and its thread.

import { isLocalPart } from '../../base/address.ts';
import { hashIn } from '../../base/hash.ts';
import type { MailEnvelope } from '../../channels/adapter.ts';
import { formatUntrustedMailbox } from '../../channels/email/headers.ts';
import type { Type } from '../catalog/compiled.ts';
import { valueAt } from '../events/mapping.ts';
import type { TemplateFault } from './fault.ts';
import { renderIdentifier } from './keys.ts';
import { type Rendered, render } from './liquid.ts';
import { oneLine } from './print.ts';
import type { Sender } from './sender.ts';
import type { Settings } from './settings.ts';

export type PartFault = TemplateFault & { part: string };

type RenderedEnvelope = { envelope: MailEnvelope; fault?: undefined } | { fault: PartFault };

interface Addressing extends Pick<Type, 'from' | 'replyTo' | 'thread'> {
  /** The catalog's, so that the mails of all its types can share a thread. */
  domain: string;
  tenant?: string;
}

export function renderEnvelope(
  addressing: Addressing,
  variables: object,
  settings: Settings,
): RenderedEnvelope {
  const { domain, tenant } = addressing;
  const envelope: MailEnvelope = { from: '' };
  for (const part of ['from', 'replyTo'] as const) {
    const sender = addressing[part];
    if (sender === undefined) continue;
    const header = renderSender(sender, variables, settings);
    if (header.fault) return { fault: { ...header.fault, part } };
    envelope[part] = header.text;
  }
  if (addressing.thread === undefined) return { envelope };

  const thread = renderIdentifier(addressing.thread, variables, settings.deadline);
  // A mail with no thread is better than no mail.
  if (thread.fault && isBlank(thread.fault, variables)) return { envelope };
  if (thread.fault) return { fault: { ...thread.fault, part: 'thread' } };
  // A condition may leave a mail out of any thread.
  const value = thread.text.trim();
  if (value) envelope.threadId = `<${hashIn(tenant, 'thread', value)}@${domain}>`;
  return { envelope };
}

/** The event has the value that is said to be missing, but it is null or empty. */
const isBlank = ({ missing }: TemplateFault, variables: object): boolean =>
  missing !== undefined && valueAt(variables, missing) !== undefined;

/** Some servers pass `a%b.com@ours` or `b.com!a@ours` on to b.com, and some read `=?` anywhere. */
const LEADS_ELSEWHERE = /[%!]|=\?/;

/** The name and the address are rendered apart, so no value can reach from one to the other. */
function renderSender(sender: Sender, variables: object, settings: Settings): Rendered {
  if (typeof sender === 'string') return { text: sender };
  const name = render(sender.name, variables, settings);
  if (name.fault) return name;
  const local = renderIdentifier(sender.local, variables, settings.deadline);
  if (local.fault && !isBlank(local.fault, variables)) return local;
  if (local.fault || !isLocalPart(local.text) || LEADS_ELSEWHERE.test(local.text)) {
    const cause =
      'must have, before its @, 1 to 64 letters, digits or marks such as + - _ and =, ' +
      'with no empty value, and dots only between them';
    return { fault: { cause } };
  }
  const address = `${local.text}@${sender.domain}`;
  return { text: formatUntrustedMailbox({ name: oneLine(name.text), address }) };
}
