import type { PreferenceChange } from '../../core/people/preferences.ts';
import type { Markup } from '../../core/writing/print.ts';
import { html, type Page } from './layout.ts';
import { drawForm, readForm } from './preference-form.ts';
import { isFromOldAddress, readPreferences, recordChange, type Visit } from './visit.ts';

export async function showPreferences(visit: Visit, notice?: Markup): Promise<Page> {
  const form = drawForm(visit, await readPreferences(visit));
  return { title: visit.word('preferences'), body: html`${notice}${form}` };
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

const onlyOptsOut = ({ choices, timeZone, quietHours }: PreferenceChange): boolean =>
  choices.every(({ on }) => !on) && timeZone === undefined && quietHours === undefined;

const warning = (text: string): Markup => html`<p role="alert">${text}</p>`;
