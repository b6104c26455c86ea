import type { Previews, TemplatePreview } from '../../../../sandbox/previews.ts';
import { get } from '../api.ts';
import { type Child, h } from '../dom.ts';
import { message } from '../message.ts';
import { choices, empty, heading, note, row, split, trouble } from '../parts.ts';
import { poll } from '../poll.ts';
import { linkTo, type Query, refresh, type Screen } from '../route.ts';

function browser(items: TemplatePreview[], query: Query): Child {
  const types = Map.groupBy(items, ({ type }) => type);
  const ofType = types.get(query.type ?? '') ?? types.get(items[0]?.type ?? '') ?? [];
  const channels = Map.groupBy(ofType, ({ channel }): string => channel);
  const locales = channels.get(query.channel ?? '') ?? channels.get(ofType[0]?.channel ?? '') ?? [];
  const chosen = locales.find(({ locale }) => locale === query.locale) ?? locales[0];
  if (!chosen) return empty('The catalog has no templates');

  const to = (change: Query): string =>
    linkTo('templates', {
      type: chosen.type,
      channel: chosen.channel,
      locale: chosen.locale,
      ...change,
    });
  const entries = [...types].map(([type, all]) => ({
    href: to({ type }),
    current: type === chosen.type,
    body: [
      h('b', {}, type),
      note([...new Set(all.flatMap((one) => [one.class, one.channel]))].join(' · ')),
    ],
  }));
  const pickers = row(
    choices(
      'Channel',
      [...channels.keys()].map((channel) => ({
        text: channel,
        href: to({ channel }),
        current: channel === chosen.channel,
      })),
    ),
    choices(
      'Locale',
      locales.map(({ locale }) => ({
        text: locale || 'default',
        href: to({ locale }),
        current: locale === chosen.locale,
      })),
    ),
  );
  return split(
    'Types',
    entries,
    h(
      'section',
      { class: 'card' },
      h('div', { class: 'between' }, h('h2', {}, `${chosen.type}, by ${chosen.channel}`), pickers),
      message(chosen),
    ),
  );
}

export const templates: Screen = async ({ query, signal }) => {
  const read = (): Promise<Previews> => get('/_sandbox/templates');
  const previews = await read();
  poll(signal, async () => {
    if (JSON.stringify(await read()) !== JSON.stringify(previews)) refresh();
  });
  return [
    heading(
      'Templates',
      'Each is shown with its example, and again when you save. To send with your changes, restart the sandbox.',
    ),
    previews.error
      ? trouble('The catalog does not compile', previews.error)
      : browser(previews.items, query),
  ];
};
