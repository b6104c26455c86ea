import { formatClock, formatWindow, parseWindow } from '../../base/clock.ts';
import { check } from '../../base/problem.ts';
import type { Channel } from '../../channels/specs.ts';
import type { Markup } from '../../core/catalog/liquid.ts';
import {
  EVERY_TOPIC,
  latestChoice,
  type PreferenceSet,
  settingOf,
} from '../../core/people/preferences.ts';
import { TimeZone } from '../../core/people/user.ts';
import { isUserHandle } from '../ledger/ledger.ts';
import { html, type Page } from './layout.ts';
import { channelLabel, isOutdated, labelOf, readPreferences, record, type Visit } from './visit.ts';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

/** Each control has a hidden twin with what it first showed. Only what the user changed is saved, so a stale tab undoes nothing. */
const was = (name: string, value: unknown): Markup =>
  html`<input type="hidden" name="was:${name}" value="${value}">`;

const checkbox = (name: string, label: string, checked: boolean): Markup =>
  html`<label class="choice"><input type="checkbox" name="${name}"${checked && ' checked'}>${label}</label>${was(name, checked && 'on')}`;

interface Switch {
  name: string;
  topic: string;
  channel: Channel;
  usual: boolean;
}

/** The link's own channel, and for a user every other that has a topic. Each ends with the switch for all of it. */
function switchesFor({ catalog, link }: Visit): Switch[][] {
  const others = link.owners.some(isUserHandle)
    ? catalog.topics.flatMap(({ channels }) => channels)
    : [];
  return [...new Set([link.channel, ...others])].map((channel) => {
    const suffix = channel === link.channel ? '' : `:${channel}`;
    const topics = catalog.topics.filter(
      ({ channels }) => channels.includes(channel) || (channels.length === 0 && !suffix),
    );
    return [
      ...topics.map(({ name, subscribedByDefault }) => ({
        name: `topic:${name}${suffix}`,
        topic: name,
        channel,
        usual: subscribedByDefault,
      })),
      { name: `stop${suffix}`, topic: EVERY_TOPIC, channel, usual: true },
    ];
  });
}

function page(visit: Visit, set: PreferenceSet, notice?: Markup): Page {
  const { catalog, link, words } = visit;
  const zone = settingOf(set, 'timeZone') ?? link.timeZone ?? catalog.timeZone;
  const hours = settingOf(set, 'quietHours');
  const box = ({ name, topic, channel, usual }: Switch): Markup => {
    const on = latestChoice(set, topic, channel)?.on ?? usual;
    return topic === EVERY_TOPIC
      ? checkbox(name, words.stopAll, !on)
      : checkbox(name, labelOf(visit, topic), on);
  };
  const channels = switchesFor(visit).map(
    (some) =>
      html`<fieldset><legend>${channelLabel(visit, some[0]?.channel ?? link.channel)}</legend>${some.map(box)}</fieldset>`,
  );
  const time = (name: 'from' | 'to', label: string): Markup =>
    html`<label>${label}<input type="time" name="${name}" value="${hours && formatClock(hours[name])}"></label>`;
  const options = [...new Set([...ZONES, zone])].map(
    (one) =>
      html`<option value="${one}"${one === zone && ' selected'}>${one.replaceAll('_', ' ')}</option>`,
  );
  const body = html`${notice}<form method="post">
<p class="hint">${words.alwaysSent}</p>${channels}
<fieldset><legend>${words.timing}</legend><p class="hint">${words.timingExplained}</p>
<div class="pair">${time('from', words.from)}${time('to', words.until)}</div>${was('hours', hours ? formatWindow(hours) : '-')}
<label for="zone">${words.timeZone}</label><select id="zone" name="zone">${options}</select>${was('zone', zone)}</fieldset>
<button>${words.save}</button></form>`;
  return { title: words.preferences, body };
}

export const showPreferences = async (visit: Visit): Promise<Page> =>
  page(visit, await readPreferences(visit));

export async function savePreferences(visit: Visit): Promise<Page> {
  const { form, words } = visit;
  const edited = (name: string, value = form.get(name) ?? ''): boolean =>
    form.has(`was:${name}`) && form.get(`was:${name}`) !== value;
  const typed = `${form.get('from') ?? ''}-${form.get('to') ?? ''}`;
  const hours = typed === '-' ? null : parseWindow(typed);
  const zone = check(TimeZone, form.get('zone') ?? 'UTC');
  if (hours === undefined || zone.problem) {
    const alert = html`<p role="alert">${zone.problem ? words.badZone : words.badHours}</p>`;
    return { ...page(visit, await readPreferences(visit), alert), status: 422 };
  }

  const choices = switchesFor(visit)
    .flat()
    .filter(({ name }) => edited(name))
    .map(({ name, topic, channel }) => ({
      topic,
      channel,
      on: form.has(name) !== (topic === EVERY_TOPIC),
    }));
  const change = {
    choices,
    timeZone: edited('zone') ? zone.value : undefined,
    quietHours: edited('hours', typed) ? hours : undefined,
  };
  const optOuts = choices.filter(({ on }) => !on);
  const asksForMore =
    optOuts.length < choices.length ||
    change.timeZone !== undefined ||
    change.quietHours !== undefined;
  const isCutBack = asksForMore && (await isOutdated(visit));
  await record(visit, isCutBack ? { choices: optOuts } : change, 'preference_page');
  const notice = isCutBack
    ? html`<p role="alert">${words.onlyOptOuts}</p>`
    : html`<p role="status">${words.saved}</p>`;
  return page(visit, await readPreferences(visit), notice);
}
