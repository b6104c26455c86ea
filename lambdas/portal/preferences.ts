import type { Markup } from '../catalog/liquid.ts';
import { formatClock, formatWindow, parseWindow } from '../contract/clock.ts';
import { check } from '../contract/problem.ts';
import { TimeZone } from '../contract/user.ts';
import { EVERY_TOPIC, latestChoice, type PreferenceSet, settingOf } from '../policy/preferences.ts';
import { html, type Page } from './layout.ts';
import { labelOf, record, type Visit } from './visit.ts';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

/** Each control has a hidden twin with what it first showed. Only what the user changed is saved, so a stale tab undoes nothing. */
const was = (name: string, value: unknown): Markup => html`<input type="hidden" name="was:${name}" value="${value}">`;

const checkbox = (name: string, label: string, checked: boolean): Markup =>
  html`<label class="choice"><input type="checkbox" name="${name}"${checked && ' checked'}>${label}</label>${was(name, checked && 'on')}`;

function page(visit: Visit, set: PreferenceSet, notice?: Markup): Page {
  const { catalog, link, words } = visit;
  const zone = settingOf(set, 'timeZone') ?? link.timeZone ?? catalog.timeZone;
  const hours = settingOf(set, 'quietHours');
  const topics = catalog.topics.map(({ name, subscribedByDefault }) =>
    checkbox(`topic:${name}`, labelOf(visit, name), latestChoice(set, name, link.channel)?.on ?? subscribedByDefault),
  );
  const time = (name: 'from' | 'to', label: string): Markup =>
    html`<label>${label}<input type="time" name="${name}" value="${hours && formatClock(hours[name])}"></label>`;
  const options = [...new Set([...ZONES, zone])].map(
    (one) => html`<option value="${one}"${one === zone && ' selected'}>${one.replaceAll('_', ' ')}</option>`,
  );
  const body = html`${notice}<form method="post">
${topics.length > 0 && html`<fieldset><legend>${words.topics}</legend>${topics}</fieldset>`}
<fieldset><legend>${words.channels}</legend>${checkbox('stop', words.stopAll, latestChoice(set, EVERY_TOPIC, link.channel)?.on === false)}<p class="hint">${words.alwaysSent}</p></fieldset>
<fieldset><legend>${words.timing}</legend><p class="hint">${words.timingExplained}</p>
<div class="pair">${time('from', words.from)}${time('to', words.until)}</div>${was('hours', hours ? formatWindow(hours) : '-')}
<label for="zone">${words.timeZone}</label><select id="zone" name="zone">${options}</select>${was('zone', zone)}</fieldset>
<button>${words.save}</button></form>`;
  return { title: words.preferences, body };
}

export const showPreferences = async (visit: Visit): Promise<Page> =>
  page(visit, await visit.ledger.preferences.read(visit.link.owners));

export async function savePreferences(visit: Visit): Promise<Page> {
  const { ledger, catalog, link, form, words } = visit;
  const edited = (name: string, value = form.get(name) ?? ''): boolean =>
    form.has(`was:${name}`) && form.get(`was:${name}`) !== value;
  const typed = `${form.get('from') ?? ''}-${form.get('to') ?? ''}`;
  const hours = typed === '-' ? null : parseWindow(typed);
  const zone = check(TimeZone, form.get('zone') ?? 'UTC');
  if (hours === undefined || zone.problem) {
    const alert = html`<p role="alert">${zone.problem ? words.badZone : words.badHours}</p>`;
    return { ...page(visit, await ledger.preferences.read(link.owners), alert), status: 422 };
  }

  const { channel } = link;
  const choices = catalog.topics
    .filter(({ name }) => edited(`topic:${name}`))
    .map(({ name }) => ({ topic: name, channel, on: form.has(`topic:${name}`) }));
  if (edited('stop')) choices.push({ topic: EVERY_TOPIC, channel, on: !form.has('stop') });
  const change = {
    choices,
    timeZone: edited('zone') ? zone.value : undefined,
    quietHours: edited('hours', typed) ? hours : undefined,
  };
  return page(visit, await record(visit, change, 'preference_page'), html`<p role="status">${words.saved}</p>`);
}
