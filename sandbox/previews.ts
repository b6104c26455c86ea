import { CHANNELS } from '../channels/specs.ts';
import type { Preview } from '../core/api/replies.ts';
import { renderMessage, SAMPLE_USER, sampleLinks, sampleScope } from '../core/catalog/render.ts';
import { Catalog, CatalogError } from '../lib/catalog.ts';

export interface TemplatePreview extends Preview {
  type: string;
  class: string;
  /** Empty for the type's own templates. */
  locale: string;
}

export interface Previews {
  items: TemplatePreview[];
  /** Why the catalog does not compile. */
  error: string | null;
}

/** Every message of the catalog as it is on disk now, rendered with its example. */
export function previewsOf(file: string): Previews {
  try {
    return { items: rendered(Catalog.fromFile(file)), error: null };
  } catch (error) {
    if (error instanceof CatalogError) return { items: [], error: error.message };
    throw error;
  }
}

function rendered({ compiled, examples }: Catalog): TemplatePreview[] {
  return compiled.types.flatMap((type) => {
    const owner = compiled.types.find(({ into }) => into === type.name) ?? type;
    return CHANNELS.flatMap((channel) => {
      const sending = type.channels[channel];
      return (sending ? ['', ...Object.keys(sending.locales)] : []).map((locale) => {
        const content = {
          user: { ...SAMPLE_USER, locale },
          data: examples[owner.name] ?? {},
          group: owner.groupBy && 'group',
        };
        const message = renderMessage(
          type,
          channel,
          { ...sampleScope(type, channel, owner.name, content), ...sampleLinks(type, channel) },
          'UTC',
        );
        if (message.fault)
          throw new CatalogError(
            `${type.name} ${channel} ${message.fault.part} ${message.fault.cause}.`,
          );
        const from = channel === 'email' ? type.from : null;
        return {
          type: type.name,
          class: type.class,
          channel,
          locale,
          from,
          parts: message.parts,
          attachments: [],
        };
      });
    });
  });
}
