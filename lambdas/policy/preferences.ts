import type { Topic } from '../catalog/compiled.ts';
import type { DailyWindow } from '../contract/clock.ts';
import type { Channel } from '../contract/notification.ts';

/** Stands for the topic in a choice about a whole channel. No topic can have this name. */
export const EVERY_TOPIC = '*';

export interface Choice {
  topic: string;
  channel: Channel;
  on: boolean;
}

/** What one user, or one address, has chosen. */
export interface Preferences {
  choices: (Choice & { at: number })[];
  timeZone?: string;
  quietHours?: DailyWindow;
}

/** Changes only what it names. Null clears a setting. */
export interface PreferenceChange {
  choices: Choice[];
  timeZone?: string | null;
  quietHours?: DailyWindow | null;
}

/** The user's and then the address's. */
export type PreferenceSet = (Preferences | undefined)[];

/** The newest choice wins, and of two made at once, the opt-out. */
export function latestChoice(set: PreferenceSet, topic: string, channel: Channel): Preferences['choices'][number] | undefined {
  const made = set
    .flatMap((preferences) => preferences?.choices ?? [])
    .filter((choice) => choice.topic === topic && choice.channel === channel);
  return made.sort((a, b) => b.at - a.at || Number(a.on) - Number(b.on))[0];
}

export const settingOf = <Name extends 'timeZone' | 'quietHours'>(set: PreferenceSet, name: Name): Preferences[Name] =>
  set.find((preferences) => preferences?.[name])?.[name];

export interface Subscription {
  on: boolean;
  /** Why, as the evidence states it. */
  basis: string;
  chosenAt?: number;
}

export function subscriptionTo(
  topic: Pick<Topic, 'name' | 'subscribedByDefault'>,
  channel: Channel,
  set: PreferenceSet,
): Subscription {
  const whole = latestChoice(set, EVERY_TOPIC, channel);
  if (whole?.on === false) return { on: false, basis: `channel_off:${channel}`, chosenAt: whole.at };
  const choice = latestChoice(set, topic.name, channel);
  const on = choice?.on ?? topic.subscribedByDefault;
  return { on, basis: `${choice ? '' : 'default_'}${on ? 'subscribed' : 'unsubscribed'}:${topic.name}`, chosenAt: choice?.at };
}

/** The part of a change that is not already so in every one of `set`. Settings are kept by the first alone. */
export function newsIn(change: PreferenceChange, set: PreferenceSet): PreferenceChange {
  const differs = <Name extends 'timeZone' | 'quietHours'>(name: Name): PreferenceChange[Name] =>
    JSON.stringify(change[name]) === JSON.stringify(set[0]?.[name] ?? null) ? undefined : change[name];
  return {
    choices: change.choices.filter(({ topic, channel, on }) =>
      set.some((preferences) => latestChoice([preferences], topic, channel)?.on !== on),
    ),
    timeZone: differs('timeZone'),
    quietHours: differs('quietHours'),
  };
}

export function changed(
  old: Preferences | undefined,
  { choices, timeZone, quietHours }: PreferenceChange,
  now: number,
): Preferences {
  const kept = (old?.choices ?? []).filter(
    ({ topic, channel }) => !choices.some((choice) => choice.topic === topic && choice.channel === channel),
  );
  return {
    choices: [...kept, ...choices.map((choice) => ({ ...choice, at: now }))],
    timeZone: timeZone === undefined ? old?.timeZone : (timeZone ?? undefined),
    quietHours: quietHours === undefined ? old?.quietHours : (quietHours ?? undefined),
  };
}
