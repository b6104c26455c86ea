// The form of the preference page: how it is drawn, and how what it posts is read.
//
// Each control has a hidden twin, `was:<name>`, with the value that it first showed. Only what
// differs from its twin is saved, so a stale tab undoes nothing.

import { type DailyWindow, formatClock, formatWindow, parseWindow } from '../../base/clock.ts';
import { check } from '../../base/problem.ts';
import { allTimeZones, presentNameOf } from '../../base/time-zone.ts';
import type { Channel } from '../../channels/specs.ts';
import type { Choice, PreferenceChange, PreferenceSet } from '../../core/people/preferences.ts';
import { EVERY_TOPIC, latestChoice, settingOf } from '../../core/people/preferences.ts';
import { TimeZone } from '../../core/people/user.ts';
import type { Markup } from '../../core/writing/print.ts';
import { isUserHandle } from '../ledger/ledger.ts';
import { html } from './layout.ts';
import { channelLabel, topicLabel, type Visit } from './visit.ts';

const ZONES = ['UTC', ...allTimeZones()];

/** The two time fields, joined as a window is written, when both are empty. */
const NO_HOURS = '-';

/** A checkbox. That of `EVERY_TOPIC` says "stop them all", so it is ticked when it is off. */
interface Switch {
  /** Of its field in the form. */
  name: string;
  topic: string;
  channel: Channel;
  isOnByDefault: boolean;
}

/** The link's own channel and, if the link is a user's, every other that has a topic. */
function channelsShown({ catalog, link }: Visit): Channel[] {
  if (!link.owners.some(isUserHandle)) return [link.channel];
  const withTopics = catalog.topics.flatMap(({ channels }) => channels);
  return [...new Set([link.channel, ...withTopics])];
}

/** One for each topic of the channel, and then one for them all. */
function switchesOf({ catalog, link }: Visit, channel: Channel): Switch[] {
  const isLinksChannel = channel === link.channel;
  const suffix = isLinksChannel ? '' : `:${channel}`;
  // A topic that has no channel is shown under the link's.
  const topics = catalog.topics.filter(({ channels }) =>
    channels.length === 0 ? isLinksChannel : channels.includes(channel),
  );
  const ofTopics = topics.map(({ name, subscribedByDefault }) => ({
    name: `topic:${name}${suffix}`,
    topic: name,
    channel,
    isOnByDefault: subscribedByDefault,
  }));
  return [...ofTopics, { name: `stop${suffix}`, topic: EVERY_TOPIC, channel, isOnByDefault: true }];
}

export function drawForm(visit: Visit, set: PreferenceSet): Markup {
  const { catalog, link, word } = visit;
  const channels = channelsShown(visit).map((channel) => channelFields(visit, set, channel));
  const hours = settingOf(set, 'quietHours');
  const zone = presentNameOf(settingOf(set, 'timeZone') ?? link.timeZone ?? catalog.timeZone);
  return html`<form method="post">
<p class="hint">${word('alwaysSent')}</p>${channels}
<fieldset><legend>${word('timing')}</legend><p class="hint">${word('timingExplained')}</p>
${hoursFields(visit, hours)}
${zoneField(visit, zone)}</fieldset>
<button>${word('save')}</button></form>`;
}

function channelFields(visit: Visit, set: PreferenceSet, channel: Channel): Markup {
  const boxes = switchesOf(visit, channel).map(({ name, topic, isOnByDefault }) => {
    const isOn = latestChoice(set, topic, channel)?.on ?? isOnByDefault;
    if (topic === EVERY_TOPIC) return checkbox(name, visit.word('stopAll'), !isOn);
    return checkbox(name, topicLabel(visit, topic), isOn);
  });
  return html`<fieldset><legend>${channelLabel(visit, channel)}</legend>${boxes}</fieldset>`;
}

function checkbox(name: string, label: string, isTicked: boolean): Markup {
  const input = html`<input type="checkbox" name="${name}"${isTicked && ' checked'}>`;
  return html`<label class="choice">${input}${label}</label>${twin(name, isTicked ? 'on' : '')}`;
}

function hoursFields({ word }: Visit, hours: DailyWindow | null | undefined): Markup {
  const timeField = (name: 'from' | 'to', label: string): Markup => {
    const value = hours ? formatClock(hours[name]) : '';
    return html`<label>${label}<input type="time" name="${name}" value="${value}"></label>`;
  };
  const fields = [timeField('from', word('from')), timeField('to', word('until'))];
  const shown = hours ? formatWindow(hours) : NO_HOURS;
  return html`<div class="pair">${fields}</div>${twin('hours', shown)}`;
}

function zoneField({ word }: Visit, selected: string): Markup {
  const options = [...new Set([...ZONES, selected])].map((zone) => {
    const label = zone.replaceAll('_', ' ');
    return html`<option value="${zone}"${zone === selected && ' selected'}>${label}</option>`;
  });
  const select = html`<select id="zone" name="zone">${options}</select>`;
  return html`<label for="zone">${word('timeZone')}</label>${select}${twin('zone', selected)}`;
}

const twin = (name: string, value: string): Markup =>
  html`<input type="hidden" name="was:${name}" value="${value}">`;

/** What the visitor changed, or else which of the page's words says what is wrong. */
type Posted =
  { change: PreferenceChange; mistake?: undefined } | { mistake: 'badZone' | 'badHours' };

export function readForm(visit: Visit): Posted {
  const { form } = visit;
  const isEdited = (name: string, value = form.get(name) ?? ''): boolean =>
    form.has(`was:${name}`) && form.get(`was:${name}`) !== value;

  const zone = check(TimeZone, form.get('zone') ?? 'UTC');
  if (zone.problem) return { mistake: 'badZone' };
  const typedHours = `${form.get('from') ?? ''}-${form.get('to') ?? ''}`;
  const hours = typedHours === NO_HOURS ? null : parseWindow(typedHours);
  if (hours === undefined) return { mistake: 'badHours' };

  const switches = channelsShown(visit).flatMap((channel) => switchesOf(visit, channel));
  const edited = switches.filter(({ name }) => isEdited(name));
  const change = {
    choices: edited.map((one) => choiceOf(one, form.has(one.name))),
    timeZone: isEdited('zone') ? zone.value : undefined,
    quietHours: isEdited('hours', typedHours) ? hours : undefined,
  };
  return { change };
}

function choiceOf({ topic, channel }: Switch, isTicked: boolean): Choice {
  const on = topic === EVERY_TOPIC ? !isTicked : isTicked;
  return { topic, channel, on };
}
