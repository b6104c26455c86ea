import type { Suppression } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, pageOf, pathOf, unlessMissing } from '../api.ts';
import type { Child } from '../dom.ts';
import {
  empty,
  errorBox,
  field,
  filters,
  heading,
  input,
  link,
  note,
  pager,
  pill,
  row,
  table,
  time,
} from '../parts.ts';
import type { Screen } from '../route.ts';
import { spaced } from '../words.ts';

function removeButton({ address, reason }: Suppression): Child {
  if (!address) return undefined;
  const remove = (): Promise<string> => {
    const path = pathOf('suppressions', address);
    return call('DELETE', path).then(() => `${address} is no longer suppressed.`);
  };
  const ask = {
    title: `Send to ${address} again?`,
    consequence:
      `It was suppressed as "${spaced(reason)}". ` +
      'Sending to an address that bounces or complains harms your reputation.',
  };
  return action('Remove', remove, { ask });
}

const list = (items: Suppression[]): Node =>
  table('Suppressions', items, {
    Address: ({ address }) => (address ? link(address, 'search', { q: address }) : note('Erased')),
    Reason: ({ reason }) => pill(reason),
    Blocks: ({ about_bulk_mail }) => (about_bulk_mail ? 'Marketing and digests' : 'Everything'),
    Since: ({ created_at }) => time(created_at),
    Action: removeButton,
  });

async function lookUp(address: string): Promise<Child> {
  const path = pathOf('suppressions', address);
  const found = await unlessMissing(get<Suppression>(path));
  if (found) return list([found]);
  const add = (): Promise<string> =>
    call('PUT', path, { reason: 'manual' }).then(() => `Suppressed ${address}.`);
  return empty(
    `${address} is not suppressed`,
    'If you suppress it, nothing at all will go to it.',
    row(action('Suppress it', add, { primary: true })),
  );
}

async function listAll(cursor?: string): Promise<Child> {
  const page = await pageOf<Suppression>('/v1/suppressions', { cursor, limit: '25' });
  const none = empty(
    'No address is suppressed',
    'Hard bounces and complaints are added by themselves. To add one yourself, look it up.',
  );
  return [page.items.length > 0 ? list(page.items) : none, pager(page)];
}

export const suppressions: Screen = async ({ query: { address, cursor } }) => {
  const box = input('address', address, 'customer@example.com');
  const results = address ? lookUp(address) : listAll(cursor);
  return [
    heading(
      'Suppressions',
      'Addresses that nothing is sent to. Look one up to add it or remove it.',
    ),
    filters('Look up', field('Email address or phone number', box, true)),
    await results.catch((error: Error) => errorBox('The look-up failed', error.message)),
  ];
};
