import { formatWindow } from '../../base/clock.ts';
import { type Checked, invalid, isObject } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import { iso } from '../../base/time.ts';
import { CHANNELS } from '../../channels/specs.ts';
import type { Preferences, HistoryEntry as ShownEntry } from '../../core/api/replies.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import {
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

function choicesIn(topic: string, field: string, switches: unknown): Checked<Choice>[] {
  if (!isObject(switches))
    return [{ problem: invalid(field, 'must be an object, such as { "email": false }') }];
  return Object.entries(switches).map(([name, on]) => {
    const channel = CHANNELS.find((known) => known === name);
    if (!channel)
      return {
        problem: invalid(
          `${field}.${name}`,
          `is not a channel.${suggestion(name, [...CHANNELS])}`,
          'unknown_channel',
        ),
      };
    return typeof on === 'boolean'
      ? { value: { topic, channel, on } }
      : { problem: invalid(`${field}.${name}`, 'must be true or false') };
  });
}

function readPatch(
  catalog: CompiledCatalog,
  patch: Asked<'patchPreferences'>['body'],
): Checked<PreferenceChange> {
  const { topics, channels, time_zone: timeZone, quiet_hours: quietHours } = patch;
  const known = catalog.topics.map(({ name }) => name);
  const stranger = Object.keys(topics).find((name) => !known.includes(name));
  if (stranger !== undefined)
    return {
      problem: invalid(
        `topics.${stranger}`,
        `is not a topic in the catalog.${suggestion(stranger, known)}`,
        'unknown_topic',
      ),
    };

  const read = [
    ...Object.entries(topics).flatMap(([topic, switches]) =>
      choicesIn(topic, `topics.${topic}`, switches),
    ),
    ...choicesIn(EVERY_TOPIC, 'channels', channels),
  ];
  const problem = read.find((choice) => choice.problem)?.problem;
  return problem
    ? { problem }
    : {
        value: {
          choices: read.flatMap((choice) => (choice.problem ? [] : choice.value)),
          timeZone,
          quietHours,
        },
      };
}

export function showChoices({ choices, timeZone, quietHours }: PreferenceChange): Preferences {
  const switches = (some: Choice[] = []): Preferences['channels'] =>
    Object.fromEntries(some.map(({ channel, on }) => [channel, on]));
  const byTopic = Map.groupBy(choices, ({ topic }) => topic);
  return {
    topics: Object.fromEntries(
      [...byTopic].flatMap(([topic, some]) =>
        topic === EVERY_TOPIC ? [] : [[topic, switches(some)]],
      ),
    ),
    channels: switches(byTopic.get(EVERY_TOPIC)),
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
  const topics = [
    ...catalog.topics,
    {
      name: EVERY_TOPIC,
      subscribedByDefault: true,
      channels: catalog.topics.flatMap(({ channels }) => channels),
    },
  ];
  const choices = topics.flatMap(({ name: topic, subscribedByDefault, channels }) =>
    CHANNELS.flatMap(
      (channel) =>
        latestChoice(set, topic, channel) ??
        (channel === 'email' || channels.includes(channel)
          ? { topic, channel, on: subscribedByDefault }
          : []),
    ),
  );
  const [own] = set;
  return showChoices({
    choices,
    timeZone: own?.timeZone ?? null,
    quietHours: own?.quietHours ?? null,
  });
}

export const getPreferences: ApiAnswer<'getPreferences'> = async (
  { ledger, catalog },
  { params },
) => showEffective(catalog, await ledger.preferences.read({ userId: params.id }));

export const patchPreferences: ApiAnswer<'patchPreferences'> = async (
  { ledger, catalog },
  { params, body, request },
) => {
  const change = readPatch(catalog, body);
  if (change.problem) return new Refusal(change.problem);
  const userId = params.id;
  await ledger.preferences.change({ userId }, change.value, {
    by: callerOf(request),
    via: 'api',
    userId,
  });
  return showEffective(catalog, await ledger.preferences.read({ userId }));
};

export const listPreferenceHistory: ApiAnswer<'listPreferenceHistory'> = async (
  { ledger },
  { params, query },
) => toPage(await ledger.preferences.history(params.id, query), showEntry);
