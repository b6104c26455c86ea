import type { DailyWindow } from '../../base/clock.ts';
import type { Channel } from '../../channels/specs.ts';
import type { Topic } from '../catalog/compiled.ts';

/** Stands for the topic in a choice about a whole channel. No topic can have this name. */
export const EVERY_TOPIC = '*';

export interface Choice {
  topic: string;
  channel: Channel;
  on: boolean;
}

/** An imported choice is always an opt-out. With no date its `at` is 0, so that any choice made here is newer. */
export interface MadeChoice extends Choice {
  at: number;
  imported?: true;
  /** The day, if it had no time, of this imported opt-out or of the one that this choice replaced. */
  importedDay?: number;
  /** At an address: it is a copy of this user's choice. */
  of?: string;
  /** The copy holds only for mail that names no user. */
  onlyWithoutUser?: true;
}

/** What one user, or one address, has chosen. */
export interface Preferences {
  /** An address also holds copies of its users' choices. `bindingAt` says which of them count. */
  choices: MadeChoice[];
  timeZone?: string;
  quietHours?: DailyWindow;
}

/** Changes only what it names. Null clears a setting. */
export interface PreferenceChange {
  choices: Choice[];
  timeZone?: string | null;
  quietHours?: DailyWindow | null;
}

export interface Author {
  /** An IAM principal, or `user`. */
  by: string;
  via: 'api' | 'import' | 'one_click' | 'unsubscribe_page' | 'preference_page';
  userId?: string;
  /** The mail whose link was followed. */
  mail?: { notificationId: string; isMarketing: boolean; campaignKey?: string; round?: number };
}

export type HistoryEntry = Author & { at: number; change: PreferenceChange; optedOut: boolean };

/** The user's and then the address's. */
export type PreferenceSet = (Preferences | undefined)[];

/**
 * The newest choice wins, and of two made at once, the opt-out.
 * An imported opt-out of every topic must not beat a newer opt-in to one. So it competes within each topic,
 * and turns the channel itself off only until there is such an opt-in.
 */
export function latestChoice(
  set: PreferenceSet,
  topic: string,
  channel: Channel,
): MadeChoice | undefined {
  const all = set
    .flatMap((preferences) => preferences?.choices ?? [])
    .filter((choice) => choice.channel === channel);
  const lifts = all.filter(
    (choice) => choice.on && (topic === EVERY_TOPIC || choice.topic === EVERY_TOPIC),
  );
  const made = all.filter((choice) =>
    choice.imported && choice.topic === EVERY_TOPIC
      ? !lifts.some(({ at }) => at > choice.at)
      : choice.topic === topic,
  );
  const [latest] = made.sort((a, b) => b.at - a.at || Number(a.on) - Number(b.on));
  return latest && { ...latest, topic };
}

export const settingOf = <Name extends 'timeZone' | 'quietHours'>(
  set: PreferenceSet,
  name: Name,
): Preferences[Name] => set.find((preferences) => preferences?.[name])?.[name];

interface Subscription {
  on: boolean;
  /** Why, as the evidence states it. */
  basis: string;
  /** Absent if the topic's default holds. */
  choice?: MadeChoice;
}

export function subscriptionTo(
  topic: Pick<Topic, 'name' | 'subscribedByDefault'>,
  channel: Channel,
  set: PreferenceSet,
): Subscription {
  const aboutChannel = latestChoice(set, EVERY_TOPIC, channel);
  if (aboutChannel?.on === false)
    return { on: false, basis: `channel_off:${channel}`, choice: aboutChannel };
  const choice = latestChoice(set, topic.name, channel);
  const on = choice?.on ?? topic.subscribedByDefault;
  const state = on ? 'subscribed' : 'unsubscribed';
  return { on, basis: `${choice ? state : `default_${state}`}:${topic.name}`, choice };
}

/** Otherwise it holds only because it was made at the user's address. */
export const isOwnChoice = (choice: MadeChoice, [own]: PreferenceSet): boolean =>
  latestChoice([own], choice.topic, choice.channel)?.on === choice.on;

const isAbout =
  ({ topic, channel }: Choice) =>
  (other: Choice): boolean =>
    other.topic === topic && other.channel === channel;

/** The choices at an address that hold for a mail. A copy of an opt-in holds for none: it only tells an import that it has lost. */
export function bindingAt(
  address: Preferences | undefined,
  mailNamesUser: boolean,
): Preferences | undefined {
  const binds = ({ of, on, onlyWithoutUser }: MadeChoice): boolean =>
    !of || (!on && !(onlyWithoutUser && mailNamesUser));
  return address && { ...address, choices: address.choices.filter(binds) };
}

/** The part of a change that is not already so. The chooser's own preferences come first in `set`. `linked` are those of a link's address. */
export function newsIn(
  change: PreferenceChange,
  set: PreferenceSet,
  linked?: PreferenceSet,
): PreferenceChange {
  const [own] = set;
  const differs = <Name extends 'timeZone' | 'quietHours'>(name: Name): PreferenceChange[Name] =>
    JSON.stringify(change[name]) === JSON.stringify(own?.[name] ?? null) ? undefined : change[name];
  const isNews = (choice: Choice): boolean =>
    [[own], set, ...(linked && !choice.on ? [linked] : [])]
      .map((some) => latestChoice(some, choice.topic, choice.channel))
      .some((latest) => latest?.on !== choice.on || latest.imported);
  return {
    choices: change.choices.filter(isNews),
    timeZone: differs('timeZone'),
    quietHours: differs('quietHours'),
  };
}

/**
 * An address's choices, with its copies of one user's brought up to date. One user can never lift another's.
 * `forAll` are opt-outs that hold there whoever is written to, until the user opts in again. The rest are copied only while
 * the address `isTheirs`, and then hold only for mail that names no user.
 */
export function withCopies(
  address: Preferences | undefined,
  owner: string,
  { choices: own }: Preferences,
  { forAll, isTheirs }: { forAll: Choice[]; isTheirs: boolean },
): MadeChoice[] {
  const { choices = [] } = address ?? {};
  const stands = (copy: MadeChoice): boolean =>
    own.some((choice) => !choice.on && isAbout(copy)(choice)) &&
    !own.some((choice) => choice.on && isAbout(copy)(choice) && choice.at > copy.at);
  const earlier = choices.filter(
    (copy) => copy.of === owner && !copy.on && !copy.onlyWithoutUser && !forAll.some(isAbout(copy)),
  );
  const wide = [
    ...earlier,
    ...own.filter((choice) => !choice.on && forAll.some(isAbout(choice))),
  ].filter(stands);
  const narrow = own
    .filter(
      (choice) => isTheirs && !wide.some((copy) => isAbout(choice)(copy) && copy.at === choice.at),
    )
    .map((choice): MadeChoice => (choice.on ? choice : { ...choice, onlyWithoutUser: true }));
  return [
    ...choices.filter(({ of }) => of !== owner),
    ...[...wide, ...narrow].map((choice) => ({ ...choice, of: owner })),
  ];
}

export function changed(
  old: Preferences | undefined,
  { choices, timeZone, quietHours }: PreferenceChange,
  now: number,
): Preferences {
  const kept = (old?.choices ?? []).filter((choice) => choice.of || !choices.some(isAbout(choice)));
  const made = choices.map((choice): MadeChoice => {
    const importedDay = old?.choices.find(
      (other) => !other.of && other.importedDay && isAbout(choice)(other),
    )?.importedDay;
    return { ...choice, at: now, importedDay };
  });
  return {
    choices: [...kept, ...made],
    timeZone: timeZone === undefined ? old?.timeZone : (timeZone ?? undefined),
    quietHours: quietHours === undefined ? old?.quietHours : (quietHours ?? undefined),
  };
}

/** An opt-out that gives only its day had been made when it was first imported. So importing it again undoes no choice made since. */
export function asFirstImported(optOut: MadeChoice, own: Preferences | undefined): MadeChoice {
  const { importedDay } = optOut;
  const known =
    own?.choices.filter(
      (one) => !one.of && importedDay && one.importedDay === importedDay && isAbout(optOut)(one),
    ) ?? [];
  return {
    ...optOut,
    at: Math.min(optOut.at, ...known.map(({ at, imported }) => (imported ? at : at - 1))),
  };
}

/** Whether a newer opt-in keeps some mail going, in spite of an imported opt-out. */
export const isBeatenBy = (optOut: MadeChoice, choices: MadeChoice[]): boolean =>
  choices.some(
    ({ on, at, topic, channel }) =>
      on &&
      at > optOut.at &&
      channel === optOut.channel &&
      [topic, EVERY_TOPIC].includes(optOut.topic),
  );

/** An imported opt-out stands beside the choices made here, and replaces only an earlier import's. Gives nothing if it adds nothing. */
export function withImported(
  old: Preferences | undefined,
  optOut: MadeChoice,
): Preferences | undefined {
  const { choices = [], timeZone, quietHours } = old ?? {};
  const rivals = choices.filter((choice) => !choice.of && isAbout(optOut)(choice));
  if (rivals.some(({ on, at }) => (on ? at > optOut.at : at >= optOut.at))) return undefined;
  const kept = choices.filter((choice) => !(choice.imported && rivals.includes(choice)));
  return { choices: [...kept, { ...optOut, imported: true }], timeZone, quietHours };
}
