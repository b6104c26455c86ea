// Step 3: gets what rendering needs from other services.

import type { Links, ShownItem } from '../../core/writing/message.ts';
import { needsLinks } from '../../core/writing/message.ts';
import type { Handle } from '../ledger/ledger.ts';
import { handleOfCampaignOf, handlesOfRecipient } from '../ledger/ledger.ts';
import type { Link } from '../tokens/links.ts';
import { sealLink } from '../tokens/links.ts';
import type { AttachmentsRead } from './attachments.ts';
import type { DeliveryContext } from './context.ts';
import type { AllowedDelivery } from './read.ts';

/** A digest's items may each have come by other lists, and so have links of their own. */
export type SealedLinks = Links & { items?: ShownItem[] };

/** The links to the hosted pages, which are sealed with a secret. */
export async function fetchLinks(
  { links }: DeliveryContext,
  delivery: AllowedDelivery,
): Promise<SealedLinks> {
  const { notification, type, items } = delivery;
  const { channel } = notification;
  if (!needsLinks(type, channel)) return { items: items?.standing };

  const link = linkFor(delivery);
  const secret = await links.secret.current();
  const token = sealLink(link, secret);
  const leaveUrl = (lists: Handle[] | undefined): string | null =>
    lists ? `${links.base}/l/${sealLink({ ...link, lists }, secret)}` : null;
  return {
    unsubscribe_url: type.topic && `${links.base}/u/${token}`,
    preferences_url: `${links.base}/p/${token}`,
    leave_url: leaveUrl(notification.lists),
    items: items?.standing.map((item) => ({ ...item, leave_url: leaveUrl(item.stoppable?.lists) })),
  };
}

function linkFor({ notification, type, content, campaign, timeZone }: AllowedDelivery): Link {
  return {
    notificationId: notification.id,
    sentAt: notification.createdAt,
    channel: notification.channel,
    owners: handlesOfRecipient(notification),
    userId: notification.userId,
    topic: type.topic?.name,
    locale: content.user.locale,
    timeZone,
    isMarketing: notification.class === 'marketing',
    campaignKey: handleOfCampaignOf(notification),
    round: campaign?.round,
    tenant: notification.tenant,
  };
}

export async function fetchAttachments(
  context: DeliveryContext,
  { content }: AllowedDelivery,
): Promise<AttachmentsRead> {
  if (!content.attachments?.length) return { files: [] };
  context.attachments ??= await context.readAttachments(content.attachments);
  return context.attachments;
}
