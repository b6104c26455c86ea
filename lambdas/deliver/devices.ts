// A message goes to each of the user's devices. Each gets a notification, with its own attempts.

import { together } from '../../base/async.ts';
import { usesDevices, usesEndpoints } from '../../channels/specs.ts';
import { notificationId } from '../../core/notification/id.ts';
import type { Notification } from '../../core/notification/model.ts';
import { withDecision } from '../../core/notification/transitions.ts';
import type { Device } from '../../core/people/device.ts';
import { pass } from '../../core/policy/rule.ts';
import type { Redelivery } from '../queues/source.ts';
import type { DeliveryContext, StepResult } from './context.ts';
import { DONE, START_OVER } from './context.ts';
import type { Delivery } from './read.ts';

export const needsDevice = ({ notification }: Delivery): boolean =>
  usesDevices(notification.channel) && !notification.device;

type Deliver = (context: DeliveryContext, id: string) => Promise<Redelivery>;

/** Gives the notification to the first device, and makes a sibling for each of the others. */
export async function splitByDevice(
  context: DeliveryContext,
  delivery: Delivery,
  deliver: Deliver,
): Promise<StepResult> {
  const { notification, devices, version, now } = delivery;
  const [firstDevice, ...otherDevices] = devices.filter(({ blocked }) => !blocked);
  const allowed = withDecision(notification, pass({ devices: otherDevices.length + 1 }), now);
  const siblings = otherDevices.map((device) => siblingOf(allowed, device));
  const siblingIds = siblings.map(({ id }) => id);
  const first = {
    ...allowed,
    device: firstDevice?.id,
    siblings: siblings.length > 0 ? siblingIds : undefined,
  };
  if (!(await context.ledger.deliveries.split(version, first, siblings))) return START_OVER;

  // Relay will put a hint for each on its lane. An endpoint is called only from the webhook lane,
  // so it waits for that hint. A push can be sent from here at once.
  if (usesEndpoints(notification.channel)) return DONE;
  // Each gets a copy of the context, which keeps the state of one message.
  const all = [first.id, ...siblingIds].map((id) => deliver({ ...context }, id));
  const [redeliveryOfFirst] = await together(all);
  return redeliveryOfFirst;
}

const siblingOf = (parent: Notification, device: Device): Notification => ({
  ...parent,
  id: notificationId(parent.id, device.id),
  parent: parent.id,
  device: device.id,
  attempts: [],
  decisions: parent.decisions.map((decision) => ({ ...decision, after: 0 })),
});
