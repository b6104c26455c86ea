// Step 3: gets what rendering needs from other services.

import type { Links } from '../../core/writing/message.ts';
import { needsLinks } from '../../core/writing/message.ts';
import { handleOfCampaign, handlesOfRecipient } from '../ledger/ledger.ts';
import type { Link } from '../tokens/links.ts';
import { sealLink } from '../tokens/links.ts';
import type { AttachmentsRead } from './attachments.ts';
import type { DeliveryContext } from './context.ts';
import type { AllowedDelivery } from './read.ts';

/** The unsubscribe and preference links, which are sealed with a secret. */
export async function fetchLinks(
  { links }: DeliveryContext,
  delivery: AllowedDelivery,
): Promise<Links> {
  const { notification, type, content, campaign, timeZone } = delivery;
  if (!needsLinks(type, notification.channel)) return {};
  const link: Link = {
    notificationId: notification.id,
    sentAt: notification.createdAt,
    channel: notification.channel,
    owners: handlesOfRecipient(notification),
    userId: notification.userId,
    topic: type.topic?.name,
    locale: content.user.locale,
    timeZone,
    isMarketing: notification.class === 'marketing',
    campaignKey: notification.campaign && handleOfCampaign(notification.campaign),
    round: campaign?.round,
  };
  const token = sealLink(link, await links.secret.current());
  return {
    unsubscribe_url: type.topic && `${links.base}/u/${token}`,
    preferences_url: `${links.base}/p/${token}`,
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
