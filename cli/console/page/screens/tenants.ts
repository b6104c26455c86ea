import type { Tenant } from '../../../../core/api/replies.ts';
import { get, pageOf, pathOf, unlessMissing } from '../api.ts';
import type { Child } from '../dom.ts';
import { h } from '../dom.ts';
import {
  definitionList,
  empty,
  errorBox,
  field,
  filters,
  heading,
  input,
  link,
  note,
  pager,
  row,
  table,
} from '../parts.ts';
import type { Screen } from '../route.ts';
import { linkTo } from '../route.ts';

const list = (items: Tenant[]): Node =>
  table('Tenants', items, {
    Tenant: ({ tenant }) => link(tenant, 'tenants', { id: tenant }),
    Name: ({ name }) => name ?? note("The catalog's"),
    Sender: ({ from }) => from ?? note("The catalog's"),
    Defaults: (tenant) => defaultsOf(tenant) ?? note("The catalog's"),
  });

function defaultsOf({ topics, frequencies }: Tenant): Node[] | undefined {
  const switches = Object.entries(topics).flatMap(([topic, channels]) =>
    Object.entries(channels).map(([channel, on]) => `${topic} by ${channel}: ${on ? 'on' : 'off'}`),
  );
  const paces = Object.entries(frequencies).map(([topic, name]) => `${topic}: ${name}`);
  const lines = [...switches, ...paces].map((line) => h('div', {}, line));
  return lines.length > 0 ? lines : undefined;
}

function linksOf(tenant: string): Node {
  const button = (text: string, screen: string): Node =>
    h('a', { class: 'button', href: linkTo(screen, { tenant }) }, text);
  return row(
    button('Notifications', 'search'),
    button('Campaigns', 'campaigns'),
    button('Lists', 'lists'),
  );
}

async function showOne(id: string): Promise<Child> {
  const tenant = await unlessMissing(get<Tenant>(pathOf('tenants', id)));
  if (!tenant) {
    const help = "It needs none: its mail has the catalog's name, sender and defaults.";
    return empty(`${id} has no record`, help, linksOf(id));
  }
  const hasData = Object.keys(tenant.data).length > 0;
  const record = definitionList({
    Id: h('code', {}, tenant.tenant),
    Sender: tenant.from ?? "The catalog's",
    Defaults: defaultsOf(tenant) ?? "The catalog's",
    Data: hasData && h('code', {}, JSON.stringify(tenant.data, null, 1)),
  });
  const top = h('div', { class: 'between' }, h('h2', {}, tenant.name ?? id), linksOf(id));
  return h('section', { class: 'card' }, top, record);
}

async function listAll(cursor?: string): Promise<Child> {
  const page = await pageOf<Tenant>('/v1/tenants', { cursor, limit: '25' });
  const none = empty(
    'No tenant has a record',
    'An event can name a tenant without one. PATCH /v1/tenants/{id} gives it a name or a sender.',
  );
  return [page.items.length > 0 ? list(page.items) : none, pager(page)];
}

export const tenants: Screen = async ({ query: { id, cursor } }) => {
  const results = id ? showOne(id) : listAll(cursor);
  return [
    heading(
      'Tenants',
      'The workspaces, shops or customers that have settings of their own. ' +
        'No default opts anyone in to marketing.',
    ),
    filters('Look up', field('Tenant id', input('id', id), true)),
    await results.catch((error: Error) => errorBox('The look-up failed', error.message)),
  ];
};
