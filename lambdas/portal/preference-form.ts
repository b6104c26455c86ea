// The form of the preference page: how it is drawn, and how what it posts is read.
//
// Each control has a hidden twin, `was:<name>`, with the value that it first showed. Only what
// differs from its twin is saved, so a stale tab undoes nothing.

import { type DailyWindow, formatClock, formatWindow, parseWindow } from '../../base/clock.ts';
import { check } from '../../base/problem.ts';
import { allTimeZones, presentNameOf } from '../../base/time-zone.ts';
import type { Channel } from '../../channels/specs.ts';
import { readFrequencies } from '../../core/api/preferences.ts';
import type { Topic } from '../../core/catalog/compiled.ts';
import type { Choice, PreferenceChange } from '../../core/people/preferences.ts';
import { EVERY_TOPIC, settingOf } from '../../core/people/preferences.ts';
import type { Chosen } from '../../core/people/subscription.ts';
import { frequencyOf, topicSwitch } from '../../core/people/subscription.ts';
import { TimeZone } from '../../core/people/user.ts';
import type { Markup } from '../../core/writing/print.ts';
import { isUserHandle } from '../ledger/ledger.ts';
import { channelLabel, frequencyLabel, topicLabel } from './labels.ts';
import { html } from './layout.ts';
import type { Visit } from './visit.ts';

const ZONES = ['UTC', ...allTimeZones()];

/** The two time fields, joined as a window is written, when both are empty. */
const NO_HOURS = '-';

/** A checkbox. That of `EVERY_TOPIC` says "stop them all", so it is ticked when it is off. */
interface Switch {
  /** Of its field in the form. */
  name: string;
  topic: Pick<Topic, 'name' | 'subscribedByDefault' | 'isMarketing'>;
  channel: Channel;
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
  const ofTopics = topics.map((topic) => ({
    name: `topic:${topic.name}${suffix}`,
    topic,
    channel,
  }));
  const everyTopic = { name: EVERY_TOPIC, subscribedByDefault: true };
  return [...ofTopics, { name: `stop${suffix}`, topic: everyTopic, channel }];
}

export function drawForm(visit: Visit, chosen: Chosen): Markup {
  const { catalog, link, word } = visit;
  const set = chosen.preferences;
  const channels = channelsShown(visit).map((channel) => channelFields(visit, chosen, channel));
  const hours = settingOf(set, 'quietHours');
  const zone = presentNameOf(settingOf(set, 'timeZone') ?? link.timeZone ?? catalog.timeZone);
  return html`<form method="post">
<p class="hint">${word('alwaysSent')}</p>${channels}${frequencyFields(visit, chosen)}
<fieldset><legend>${word('timing')}</legend><p class="hint">${word('timingExplained')}</p>
${hoursFields(visit, hours)}
${zoneField(visit, zone)}</fieldset>
<button>${word('save')}</button></form>`;
}

function channelFields(visit: Visit, chosen: Chosen, channel: Channel): Markup {
  const boxes = switchesOf(visit, channel).map(({ name, topic }) => {
    const { on } = topicSwitch(topic, channel, chosen);
    if (topic.name === EVERY_TOPIC) return checkbox(name, visit.word('stopAll'), !on);
    return checkbox(name, topicLabel(visit, topic.name), on);
  });
  return html`<fieldset><legend>${channelLabel(visit, channel)}</legend>${boxes}</fieldset>`;
}

function checkbox(name: string, label: string, isTicked: boolean): Markup {
  const input = html`<input type="checkbox" name="${name}"${isTicked && ' checked'}>`;
  return html`<label class="choice">${input}${label}</label>${twin(name, isTicked ? 'on' : '')}`;
}

const frequencyField = ({ name }: Topic): string => `frequency:${name}`;

function frequencyFields(visit: Visit, chosen: Chosen): Markup | undefined {
  const fields = visit.catalog.topics.flatMap((topic) => {
    const { name, frequencies = [] } = topic;
    const selected = frequencyOf(name, frequencies, chosen);
    if (!selected) return [];
    const options = frequencies.map((one) => ({
      value: one.name,
      label: frequencyLabel(visit, one.name),
    }));
    return select(frequencyField(topic), topicLabel(visit, name), options, selected.name);
  });
  if (fields.length === 0) return undefined;
  return html`<fieldset><legend>${visit.word('frequency')}</legend>${fields}</fieldset>`;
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
  const zones = [...new Set([...ZONES, selected])];
  const options = zones.map((zone) => ({ value: zone, label: zone.replaceAll('_', ' ') }));
  return select('zone', word('timeZone'), options, selected);
}

type Option = Record<'value' | 'label', string>;

function select(name: string, label: string, options: Option[], selected: string): Markup {
  const drawn = options.map(({ value, label: text }) => {
    return html`<option value="${value}"${value === selected && ' selected'}>${text}</option>`;
  });
  const field = html`<select id="${name}" name="${name}">${drawn}</select>`;
  return html`<label for="${name}">${label}</label>${field}${twin(name, selected)}`;
}

const twin = (name: string, value: string): Markup =>
  html`<input type="hidden" name="was:${name}" value="${value}">`;

/** What the visitor changed, or else which of the page's words says what is wrong. */
type Posted =
  | { change: PreferenceChange; mistake?: undefined }
  | { mistake: 'badZone' | 'badHours' | 'badFrequency' };

export function readForm(visit: Visit): Posted {
  const { form } = visit;
  const isEdited = (name: string, value = form.get(name) ?? ''): boolean =>
    form.has(`was:${name}`) && form.get(`was:${name}`) !== value;

  const zone = check(TimeZone, form.get('zone') ?? 'UTC');
  if (zone.problem) return { mistake: 'badZone' };
  const typedHours = `${form.get('from') ?? ''}-${form.get('to') ?? ''}`;
  const hours = typedHours === NO_HOURS ? null : parseWindow(typedHours);
  if (hours === undefined) return { mistake: 'badHours' };

  const picked = visit.catalog.topics
    .filter((topic) => isEdited(frequencyField(topic)))
    .map((topic) => [topic.name, form.get(frequencyField(topic))]);
  const frequencies = readFrequencies(
    visit.catalog,
    picked.length > 0 ? Object.fromEntries(picked) : undefined,
  );
  if (frequencies.problem) return { mistake: 'badFrequency' };

  const switches = channelsShown(visit).flatMap((channel) => switchesOf(visit, channel));
  const edited = switches.filter(({ name }) => isEdited(name));
  const change = {
    choices: edited.map((one) => choiceOf(one, form.has(one.name))),
    frequencies: frequencies.value,
    timeZone: isEdited('zone') ? zone.value : undefined,
    quietHours: isEdited('hours', typedHours) ? hours : undefined,
  };
  return { change };
}

function choiceOf({ topic, channel }: Switch, isTicked: boolean): Choice {
  const on = topic.name === EVERY_TOPIC ? !isTicked : isTicked;
  return { topic: topic.name, channel, on };
}
