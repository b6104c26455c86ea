// A column that Postroom does not know can still reverse a row: `subscribed` is true, in a file of opt-outs.

import { distance } from 'fastest-levenshtein';
import type { ImportKind } from '../../../core/api/imports.ts';
import { plainName } from '../../rows/columns.ts';
import { quoted } from '../../rows/text.ts';
import { COLUMNS } from './columns.ts';

const YES = /^(true|t|yes|y|1|on)$/;
const NO = /^(false|f|no|n|0|off)$/;

/** By name: a column whose yes confirms the row, and one whose no does. By value: a status that confirms it. */
const FLAGS: Partial<Record<ImportKind, { confirms: RegExp; denies: RegExp }>> = {
  'opt-outs': {
    confirms: /^(is)?(unsubscribed?|opt(ed)?out)$/,
    denies: /^(is)?(subscribed|opt(ed)?in|consent|acceptsmarketing)$/,
  },
  suppressions: {
    confirms: /^(is)?(suppressed|blocked|bounced?|hardbounce|permanent|complained|complaint)$/,
    denies: /^(is)?(removed|lifted|deleted|deliverable)$/,
  },
};
const STATUS = /^(subscription)?(status|state)$|^bouncetype$/;

const TELLING: Record<ImportKind, RegExp> = {
  profiles:
    /unsub|subscribed|opt(ed)?(in|out)|consent|marketing|suppress|bounce|donot|deleted|erased/,
  'opt-outs':
    /subscri(be$|bed|ption)|opt(ed)?(in|out)|consent|status|topic|list|group|categor|channel|scope|type|expir|until|deleted|removed/,
  suppressions:
    /subscri(be$|bed|ption)|opt(ed)?(in|out)|topic|list|group|channel|scope|type|expir|until|deleted|removed|lifted/,
};
const COUNTER = /(id|no|number|count|index|row)$|^column\d+$|^$/;

/** Whether the column was understood, or why its row cannot be taken. With neither, it is safe to ignore. */
export function weigh(
  kind: ImportKind,
  column: string,
  value: string,
): { understood?: true; problem?: string } {
  const [name, word] = [plainName(column), plainName(value)];
  const flags = FLAGS[kind];
  if (flags && (flags.confirms.test(name) || flags.denies.test(name) || STATUS.test(name))) {
    const agrees = flags.denies.test(name)
      ? NO.test(word)
      : flags.confirms.test(word) || (flags.confirms.test(name) && YES.test(word));
    if (agrees) return { understood: true };
    const what = kind === 'opt-outs' ? 'an opt-out' : 'a suppression';
    return {
      problem: `${quoted(column)} is ${quoted(value)}, so this does not look like ${what}. Remove the row, or pass --ignore ${quoted(column)}`,
    };
  }
  const isSwitch = flags && (YES.test(word) || NO.test(word)) && !COUNTER.test(name);
  const isMisspelt =
    name.length > 3 &&
    Object.keys(COLUMNS[kind]).some(
      (field) => field.length > 4 && distance(name, plainName(field)) === 1,
    );
  if (value === '' || !(isSwitch || isMisspelt || TELLING[kind].test(name))) return {};
  const cure =
    kind === 'profiles' && !isMisspelt
      ? 'Import opt-outs and suppressions from files of their own'
      : `If it holds one of ${Object.keys(COLUMNS[kind]).join(', ')}, rename it`;
  return {
    problem: `${quoted(column)} may change what the row means. ${cure}, or pass --ignore ${quoted(column)}`,
  };
}
