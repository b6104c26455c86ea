import { CHANNELS, type Channel } from '../channels/specs.ts';
import type { Preview } from '../core/api/replies.ts';
import type { Type } from '../core/catalog/compiled.ts';
import { renderMessage, SAMPLE_USER, sampleLinks, sampleScope } from '../core/writing/message.ts';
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
    return { items: renderAll(Catalog.fromFile(file)), error: null };
  } catch (error) {
    if (error instanceof CatalogError) return { items: [], error: error.message };
    throw error;
  }
}

function renderAll(catalog: Catalog): TemplatePreview[] {
  const previews: TemplatePreview[] = [];
  for (const type of catalog.compiled.types) {
    for (const channel of CHANNELS) {
      const sending = type.channels[channel];
      if (!sending) continue;
      const locales = ['', ...Object.keys(sending.locales)];
      for (const locale of locales) previews.push(renderOne(catalog, type, channel, locale));
    }
  }
  return previews;
}

function renderOne(
  { compiled, examples }: Catalog,
  type: Type,
  channel: Channel,
  locale: string,
): TemplatePreview {
  // A digest is rendered with the example of the type that goes into it.
  const owner = compiled.types.find(({ into }) => into === type.name) ?? type;
  const content = {
    user: { ...SAMPLE_USER, locale },
    data: examples[owner.name] ?? {},
    group: owner.groupBy && 'group',
  };
  const scope = {
    ...sampleScope(type, channel, owner.name, content),
    ...sampleLinks(type, channel),
  };
  const message = renderMessage(type, channel, scope, 'UTC');
  if (message.fault) {
    throw new CatalogError(`${type.name} ${channel} ${message.fault.part} ${message.fault.cause}.`);
  }
  return {
    type: type.name,
    class: type.class,
    channel,
    locale,
    from: channel === 'email' ? type.from : null,
    parts: message.parts,
    attachments: [],
  };
}
