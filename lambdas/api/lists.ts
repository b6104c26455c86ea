import { iso, SECOND } from '../../base/time.ts';
import type { List as ShownList, Member as ShownMember } from '../../core/api/replies.ts';
import type { List, Member } from '../../core/people/list.ts';
import { handleOfList, handleOfUser } from '../ledger/ledger.ts';
import type { ApiAnswer } from './answer.ts';
import { toPage } from './paging.ts';

/** Sweep goes on with whatever is left after this long. The list is empty from the start. */
const DELETING_FOR = 5 * SECOND;

const showMember = ({ userId, joinedAt }: Member): ShownMember => ({
  user_id: userId,
  joined_at: iso(joinedAt),
});

export const showList = ({ name, tenant }: List): ShownList => ({
  list: name,
  tenant: tenant ?? null,
});

const listIn = (asked: { params: { list: string }; query: { tenant?: string } }): List => ({
  name: asked.params.list,
  tenant: asked.query.tenant,
});

export const addMember: ApiAnswer<'addMember'> = async ({ ledger }, asked) =>
  showMember(await ledger.lists.join(listIn(asked), asked.params.user_id));

export const removeMember: ApiAnswer<'removeMember'> = async ({ ledger }, asked) => {
  await ledger.lists.leave(handleOfList(listIn(asked)), handleOfUser(asked.params.user_id));
};

export const listMembers: ApiAnswer<'listMembers'> = async ({ ledger }, asked) =>
  toPage(await ledger.lists.members(listIn(asked), asked.query), showMember);

export const deleteList: ApiAnswer<'deleteList'> = async ({ ledger }, asked) => {
  await ledger.lists.delete(listIn(asked), Date.now() + DELETING_FOR);
};

export const listUserLists: ApiAnswer<'listUserLists'> = async ({ ledger }, { params, query }) =>
  toPage(await ledger.lists.ofUser(params.id, query.tenant, query), showList);
