import { iso } from '../../base/time.ts';
import { readPreferencePatch, showChoices, showEffective } from '../../core/api/preferences.ts';
import type { Preferences, HistoryEntry as ShownEntry } from '../../core/api/replies.ts';
import type { Author, HistoryEntry } from '../../core/people/preferences.ts';
import { Refusal } from '../runtime/http.ts';
import type { ApiAnswer, ApiNeeds } from './answer.ts';
import { callerOf } from './answer.ts';
import { toPage } from './paging.ts';

export const showEntry = ({ at, by, via, tenant, mail, change }: HistoryEntry): ShownEntry => ({
  at: iso(at),
  by,
  via,
  tenant: tenant ?? null,
  notification_id: mail?.notificationId ?? null,
  changes: showChoices(change),
});

async function show(
  { ledger, catalog }: ApiNeeds,
  chooser: { userId: string; tenant?: string },
): Promise<Preferences> {
  return showEffective(catalog, await ledger.preferences.read(chooser));
}

export const getPreferences: ApiAnswer<'getPreferences'> = (needs, { params, query }) =>
  show(needs, { userId: params.id, tenant: query.tenant });

export const patchPreferences: ApiAnswer<'patchPreferences'> = async (needs, asked) => {
  const { params, query, body, request } = asked;
  const change = readPreferencePatch(needs.catalog, body);
  if (change.problem) return new Refusal(change.problem);
  const chooser = { userId: params.id, tenant: query.tenant };
  const author: Author = { by: callerOf(request), via: 'api', userId: params.id };
  await needs.ledger.preferences.change(chooser, change.value, author);
  return show(needs, chooser);
};

export const listPreferenceHistory: ApiAnswer<'listPreferenceHistory'> = async (
  { ledger },
  { params, query },
) => toPage(await ledger.preferences.history(params.id, query), showEntry);
