import type { PreferenceChange } from '../../core/people/preferences.ts';
import { changesSettings } from '../../core/people/preferences.ts';
import type { Markup } from '../../core/writing/print.ts';
import { html, type Page } from './layout.ts';
import { drawForm, readForm } from './preference-form.ts';
import {
  isFromOldAddress,
  queryOf,
  readPreferences,
  recordChange,
  scopeNote,
  type Visit,
} from './visit.ts';

export async function showPreferences(visit: Visit, notice?: Markup): Promise<Page> {
  const form = drawForm(visit, await readPreferences(visit));
  return {
    title: visit.word('preferences'),
    body: html`${notice}${scopeNote(visit)}${form}${otherScopeLink(visit)}`,
  };
}

/** From a tenant's page to the one for everywhere, and back. */
function otherScopeLink(visit: Visit): Markup | undefined {
  const { link, tenant, tenantName, word } = visit;
  if (tenantName === undefined) return undefined;
  const other = tenant === undefined ? link.tenant : undefined;
  const label = word(other === undefined ? 'manageEverywhere' : 'manageInTenant', {
    tenant: tenantName,
  });
  return html`<p><a href="${queryOf({ ...visit, tenant: other })}">${label}</a></p>`;
}

export async function savePreferences(visit: Visit): Promise<Page> {
  const { word } = visit;
  const posted = readForm(visit);
  if (posted.mistake) {
    const page = await showPreferences(visit, warning(word(posted.mistake)));
    return { ...page, status: 422 };
  }

  // A link that went to an address which the user has left may only opt out.
  const { change } = posted;
  if (!onlyOptsOut(change) && (await isFromOldAddress(visit))) {
    const optOuts = change.choices.filter(({ on }) => !on);
    await recordChange(visit, { choices: optOuts }, 'preference_page');
    return showPreferences(visit, warning(word('onlyOptOuts')));
  }

  await recordChange(visit, change, 'preference_page');
  return showPreferences(visit, html`<p role="status">${word('saved')}</p>`);
}

const onlyOptsOut = (change: PreferenceChange): boolean =>
  change.choices.every(({ on }) => !on) && !changesSettings(change);

const warning = (text: string): Markup => html`<p role="alert">${text}</p>`;
