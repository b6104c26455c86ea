import type { Suppression } from '../../../../core/api/replies.ts';
import { action } from '../action.ts';
import { call, get, pageOf, pathOf, unlessMissing } from '../api.ts';
import type { Child } from '../dom.ts';
import {
  empty,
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
  trouble,
} from '../parts.ts';
import type { Screen } from '../route.ts';
import { spaced } from '../words.ts';

function remove({ address, reason }: Suppression): Child {
  if (!address) return undefined;
  const consequence = `It was suppressed as "${spaced(reason)}". Sending to an address that bounces or complains harms your reputation.`;
  return action(
    'Remove',
    () =>
      call('DELETE', pathOf('suppressions', address)).then(
        () => `${address} is no longer suppressed.`,
      ),
    {
      ask: { title: `Send to ${address} again?`, consequence },
    },
  );
}

const list = (items: Suppression[]): Node =>
  table('Suppressions', items, {
    Address: ({ address }) => (address ? link(address, 'search', { q: address }) : note('Erased')),
    Reason: ({ reason }) => pill(reason),
    Blocks: ({ about_bulk_mail }) => (about_bulk_mail ? 'Marketing and digests' : 'Everything'),
    Since: ({ created_at }) => time(created_at),
    Action: remove,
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

async function all(cursor?: string): Promise<Child> {
  const page = await pageOf<Suppression>('/v1/suppressions', { cursor, limit: '25' });
  const none = empty(
    'No address is suppressed',
    'Hard bounces and complaints are added by themselves. To add one yourself, look it up.',
  );
  return [page.items.length > 0 ? list(page.items) : none, pager(page)];
}

export const suppressions: Screen = async ({ query: { address, cursor } }) => [
  heading('Suppressions', 'Addresses that nothing is sent to. Look one up to add it or remove it.'),
  filters(
    'Look up',
    field('Email address or phone number', input('address', address, 'customer@example.com'), true),
  ),
  await (address ? lookUp(address) : all(cursor)).catch((error: Error) =>
    trouble('The look-up failed', error.message),
  ),
];
