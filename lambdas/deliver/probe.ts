import { SECOND } from '../../base/time.ts';
import type { CallResult } from '../../channels/adapter.ts';
import { CALL_DEADLINE } from '../../channels/adapter.ts';
import { providerSpec } from '../../channels/specs.ts';
import type { Type } from '../../core/catalog/compiled.ts';
import { isBulk } from '../../core/notification/classes.ts';
import type { Notification } from '../../core/notification/model.ts';
import { probeTag } from '../../core/sending/tags.ts';
import { log } from '../runtime/log.ts';
import type { Work } from './work.ts';

/** Calls the provider's sink. Gives nothing if the call could not be made. */
export type Probe = (sentAt: number) => Promise<CallResult | undefined>;

/** What must be left of an invocation after a probe, to record an outcome in. */
const RESERVE = 4 * SECOND;

const PARTS = {
  subject: 'Postroom probe',
  text: 'This checks that the provider answers, and that its receipts are arriving.',
};

/** A probe goes as the notification would, from its sender and on its lane, and has nothing of its recipient. */
export function probeFor(
  work: Work,
  name: string,
  notification: Notification,
  { from }: Type,
): Probe | undefined {
  const [provider, { sink }] = [work.providers.get(name), providerSpec(name)];
  if (!provider || !sink) return undefined;
  return async (sentAt) => {
    const message = {
      notification,
      isBulk: isBulk(notification.class),
      device: {},
      to: sink,
      isProbe: true,
      from,
      parts: PARTS,
      attachments: [],
    };
    const call = await provider.prepare(message).catch(() => undefined);
    if (!call || work.timeLeft() < CALL_DEADLINE + RESERVE) return undefined;
    const attempt = probeTag({ lane: notification.class, provider: name, sentAt });
    const outcome = await call({ deployment: work.ledger.deployment, attempt });
    log.info('Probed', { provider: name, outcome: outcome.kind });
    return outcome;
  };
}
