import { formatWindow } from '../../base/clock.ts';
import { type Checked, invalid, isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import { iso } from '../../base/time.ts';
import { CHANNELS } from '../../channels/specs.ts';
import type { Preferences, HistoryEntry as ShownEntry } from '../../core/api/replies.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import {
  type Author,
  type Choice,
  EVERY_TOPIC,
  type HistoryEntry,
  latestChoice,
  type PreferenceChange,
  type PreferenceSet,
} from '../../core/people/preferences.ts';
import { Refusal } from '../runtime/http.ts';
import type { Asked } from '../runtime/router.ts';
import type { ApiAnswer } from './answer.ts';
import { callerOf } from './answer.ts';
import { toPage } from './paging.ts';

/** Reads an object such as `{ "email": false }`, which stands at `field` in the request. */
function readSwitches(topic: string, field: string, switches: unknown): Checked<Choice[]> {
  if (!isObject(switches)) {
    return { problem: invalid(field, 'must be an object, such as { "email": false }') };
  }
  const choices: Choice[] = [];
  for (const [name, on] of Object.entries(switches)) {
    const path = `${field}.${name}`;
    const channel = CHANNELS.find((known) => known === name);
    if (!channel) {
      const cause = `is not a channel.${suggestion(name, [...CHANNELS])}`;
      return { problem: invalid(path, cause, 'unknown_channel') };
    }
    if (typeof on !== 'boolean') return { problem: invalid(path, 'must be true or false') };
    choices.push({ topic, channel, on });
  }
  return { value: choices };
}

function readPatch(
  catalog: CompiledCatalog,
  patch: Asked<'patchPreferences'>['body'],
): Checked<PreferenceChange> {
  const { topics, channels, time_zone: timeZone, quiet_hours: quietHours } = patch;
  const known = catalog.topics.map(({ name }) => name);
  const unknown = Object.keys(topics).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const cause = `is not a topic in the catalog.${suggestion(unknown, known)}`;
    return { problem: invalid(`topics.${unknown}`, cause, 'unknown_topic') };
  }

  const choices: Choice[] = [];
  for (const [topic, switches] of Object.entries(topics)) {
    const ofTopic = readSwitches(topic, `topics.${topic}`, switches);
    if (ofTopic.problem) return ofTopic;
    choices.push(...ofTopic.value);
  }
  const ofEveryTopic = readSwitches(EVERY_TOPIC, 'channels', channels);
  if (ofEveryTopic.problem) return ofEveryTopic;
  choices.push(...ofEveryTopic.value);
  return { value: { choices, timeZone, quietHours } };
}

const showSwitches = (choices: Choice[] = []): Preferences['channels'] =>
  Object.fromEntries(choices.map(({ channel, on }) => [channel, on]));

export function showChoices({ choices, timeZone, quietHours }: PreferenceChange): Preferences {
  const byTopic = Map.groupBy(choices, ({ topic }) => topic);
  const named = [...byTopic].filter(([topic]) => topic !== EVERY_TOPIC);
  return {
    topics: Object.fromEntries(named.map(([topic, ofTopic]) => [topic, showSwitches(ofTopic)])),
    channels: showSwitches(byTopic.get(EVERY_TOPIC)),
    time_zone: timeZone,
    quiet_hours: quietHours && formatWindow(quietHours),
  };
}

export const showEntry = ({ at, by, via, mail, change }: HistoryEntry): ShownEntry => ({
  at: iso(at),
  by,
  via,
  notification_id: mail?.notificationId ?? null,
  changes: showChoices(change),
});

/** What holds now: the newest choices, laid over the catalog's defaults. */
function showEffective(catalog: CompiledCatalog, set: PreferenceSet): Preferences {
  const everyTopic = {
    name: EVERY_TOPIC,
    subscribedByDefault: true,
    channels: catalog.topics.flatMap(({ channels }) => channels),
  };
  const choices: Choice[] = [];
  for (const { name: topic, subscribedByDefault, channels } of [...catalog.topics, everyTopic]) {
    for (const channel of CHANNELS) {
      const chosen = latestChoice(set, topic, channel);
      const showsDefault = channel === 'email' || channels.includes(channel);
      if (chosen) choices.push(chosen);
      else if (showsDefault) choices.push({ topic, channel, on: subscribedByDefault });
    }
  }
  const [own] = set;
  return showChoices({
    choices,
    timeZone: own?.timeZone ?? null,
    quietHours: own?.quietHours ?? null,
  });
}

export const getPreferences: ApiAnswer<'getPreferences'> = async (needs, { params }) => {
  const set = await needs.ledger.preferences.read({ userId: params.id });
  return showEffective(needs.catalog, set);
};

export const patchPreferences: ApiAnswer<'patchPreferences'> = async (
  { ledger, catalog },
  { params, body, request },
) => {
  const change = readPatch(catalog, body);
  if (change.problem) return new Refusal(change.problem);
  const userId = params.id;
  const author: Author = { by: callerOf(request), via: 'api', userId };
  await ledger.preferences.change({ userId }, change.value, author);
  return showEffective(catalog, await ledger.preferences.read({ userId }));
};

export const listPreferenceHistory: ApiAnswer<'listPreferenceHistory'> = async (
  { ledger },
  { params, query },
) => toPage(await ledger.preferences.history(params.id, query), showEntry);
