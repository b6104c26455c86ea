import type { Preview } from '../../core/api/replies.ts';
import { type CompiledCatalog, typeNamed } from '../../core/catalog/compiled.ts';
import { renderMessage, sampleLinks } from '../../core/catalog/render.ts';
import type { Content } from '../../core/notification/model.ts';
import { digestContent, recipientOf } from '../../core/people/recipient.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { conflict, json, notFound, type Reply, type Request } from '../runtime/http.ts';

/** The message as it would go now. Its links are samples: real ones would let the reader change the user's preferences. */
export async function previewNotification(
  ledger: Ledger,
  catalog: CompiledCatalog,
  request: Request,
): Promise<Reply> {
  const notification = await ledger.notifications.get(request.pathParameters?.id ?? '');
  if (!notification) return notFound('notification');
  const { id, parent = id, channel, total } = notification;
  const type = typeNamed(catalog, notification.type);
  const items = total ? await ledger.digests.items(parent) : undefined;
  const own = items
    ? digestContent(items, channel)
    : (await ledger.notifications.getWithContent(id)).content;
  // A security notification's data may be a live link or code, so the type's example stands in for it.
  const isSecret = notification.class === 'security';
  const content: Content | undefined =
    own && isSecret ? { user: own.user, data: type?.example ?? {} } : own;
  if (!type?.channels[channel])
    return conflict('The catalog has no template for this notification');
  if (!content) return conflict("The notification's data has expired or been erased");

  const { profile, circumstances } = await ledger.circumstances(
    notification,
    type,
    content.user,
    catalog.country,
  );
  const user = recipientOf(content.user, profile, circumstances.preferences, catalog.timeZone);
  const rendered = renderMessage(
    type,
    channel,
    { ...content, user, items, total, ...sampleLinks(type) },
    catalog.timeZone,
  );
  if (rendered.fault) return conflict(`The ${rendered.fault.part} ${rendered.fault.cause}`);
  const attachments = content.attachments?.map(({ key, filename }) => filename ?? key) ?? [];
  return json(200, {
    channel,
    from: channel === 'email' ? type.from : null,
    parts: rendered.parts,
    attachments,
    is_example: isSecret,
  } satisfies Preview);
}
