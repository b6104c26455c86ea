import type { Message } from '../../channels/adapter.ts';
import { textFrom } from '../../channels/email/plain-text.ts';
import { type Links, needsLinks, renderMessage } from '../../core/catalog/render.ts';
import { isBulk } from '../../core/notification/classes.ts';
import type { Go } from '../../core/policy/decide.ts';
import type { Facts } from '../../core/policy/facts.ts';
import { campaignKey, owners } from '../ledger/keys.ts';
import { sealLink } from '../tokens/links.ts';
import type { Known } from './facts.ts';
import type { Work } from './work.ts';

/** The message, or why it cannot be made. Making it again gives the same, which an idempotency key needs. */
export async function compose(
  work: Work,
  { facts, stored, items }: Known,
  go: Go,
): Promise<Message | string> {
  const { type, to, content } = go;
  const { notification, device } = facts;
  const links = await linksFor(work, facts, go);
  const render = (shown?: number): ReturnType<typeof renderMessage> => {
    const scope = { ...content, ...links, items: items?.slice(0, shown), total: stored.total };
    return renderMessage(type, notification.channel, scope, facts.timeZone);
  };
  let rendered = render();
  // A digest that outgrows its channel lists fewer items, and `total` still says how many there were.
  for (let shown = (items?.length ?? 0) - 1; rendered.fault && shown > 0; shown--)
    rendered = render(shown);
  if (rendered.fault) return `The ${rendered.fault.part} ${rendered.fault.cause}`;
  const { parts } = rendered;
  if (parts.html !== undefined) parts.text ??= await textFrom(parts.html);

  work.attachments ??= content.attachments?.length
    ? await work.readAttachments(content.attachments)
    : [];
  const { attachments } = work;
  if (typeof attachments === 'string') return attachments;
  return {
    notification,
    isBulk: isBulk(notification.class),
    to,
    device: device ?? {},
    parts,
    from: type.from,
    replyTo: type.replyTo,
    unsubscribeUrl: links.unsubscribe_url,
    attachments,
  };
}

async function linksFor(
  { links }: Work,
  { notification, campaign, timeZone }: Facts,
  { type, content }: Go,
): Promise<Links> {
  const { id, channel, userId, addressHash } = notification;
  if (!needsLinks(type, channel)) return {};
  const link = {
    notificationId: id,
    sentAt: notification.createdAt,
    channel,
    owners: [userId && owners.user(userId), addressHash && owners.address(addressHash)].flatMap(
      (owner) => owner || [],
    ),
    userId,
    topic: type.topic?.name,
    locale: content.user.locale,
    timeZone,
    isMarketing: notification.class === 'marketing',
    campaignKey: notification.campaign && campaignKey(notification.campaign),
    round: campaign?.round,
  };
  const token = sealLink(link, await links.secret.current());
  return {
    unsubscribe_url: type.topic && `${links.base}/u/${token}`,
    preferences_url: `${links.base}/p/${token}`,
  };
}
