import { chunks, together } from '../../base/async.ts';
import { type Checked, check, invalid, isObject, type Problem } from '../../base/problem.ts';
import { suggestion } from '../../base/suggestion.ts';
import {
  IMPORT_RECORDS,
  type ImportKind,
  type ImportRecord,
  type ImportResult,
  personIn,
} from '../../core/api/imports.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { EVERY_TOPIC } from '../../core/people/preferences.ts';
import { withoutNulls } from '../../core/people/user.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { ApiAnswer } from './answer.ts';
import { callerOf } from './answer.ts';
import { withPhoneRead } from './phone.ts';

const PEOPLE_AT_ONCE = 10;

interface Job {
  ledger: Ledger;
  catalog: CompiledCatalog;
  by: string;
  dryRun: boolean;
}

const refused = (problem: Problem): ImportResult => ({ outcome: 'invalid', problem });

const IMPORTERS: {
  [Kind in ImportKind]: (job: Job, record: ImportRecord<Kind>) => Promise<ImportResult>;
} = {
  async profiles({ ledger, catalog, dryRun }, { user_id, ...given }) {
    const fields = withPhoneRead(catalog, given);
    if (fields.problem) return refused(fields.problem);
    return { outcome: await ledger.profiles.import(user_id, withoutNulls(fields.value), dryRun) };
  },

  async 'opt-outs'(
    { ledger, catalog, by, dryRun },
    { user_id, email, topic: named = EVERY_TOPIC, channel, date },
  ) {
    const known = catalog.topics.map(({ name }) => name);
    const topics = [EVERY_TOPIC, ...known];
    const topic = topics.includes(named)
      ? named
      : topics.find((name) => name.toLowerCase() === named.toLowerCase());
    if (topic === undefined)
      return refused(
        invalid(
          'topic',
          `is not a topic in the catalog.${suggestion(named, known) || ` It has ${known.join(', ') || 'none'}; leave it empty for every topic.`}`,
          'unknown_topic',
        ),
      );
    const chooser = { userId: user_id, address: email };
    // It wins whenever its order against an opt-in is in doubt, so it counts as made as late as it can have been.
    const at = date ? Math.min(date.latest, Date.now()) : 0;
    const importedDay = date && date.earliest < date.latest ? date.time : undefined;
    return {
      outcome: await ledger.preferences.import(
        chooser,
        { topic, channel, on: false, at, importedDay },
        by,
        dryRun,
      ),
    };
  },

  async suppressions({ ledger, dryRun }, { email, reason, date }) {
    return {
      outcome: await ledger.suppressions.import(
        { address: email, cause: reason, at: date?.time },
        dryRun,
      ),
    };
  },
};

function readRecord<Kind extends ImportKind>(
  kind: Kind,
  input: unknown,
): Checked<ImportRecord<Kind>> {
  if (!isObject(input)) return { problem: invalid('record', 'must be an object') };
  const record = check(IMPORT_RECORDS[kind], input);
  // It would beat every choice that the user makes until then.
  const isAhead =
    !record.problem && 'date' in record.value && Number(record.value.date?.earliest) > Date.now();
  return isAhead ? { problem: invalid('date', 'is in the future') } : record;
}

async function importAll<Kind extends ImportKind>(
  job: Job,
  kind: Kind,
  inputs: unknown[],
): Promise<ImportResult[]> {
  const results: ImportResult[] = [];
  const records = inputs.map((input, index) => ({ index, record: readRecord(kind, input) }));
  const people = Map.groupBy(records, ({ record }) =>
    record.problem ? '' : personIn(record.value),
  );
  for (const some of chunks([...people.values()], PEOPLE_AT_ONCE)) {
    await together(
      some.map(async (theirs) => {
        for (const { index, record } of theirs)
          results[index] = record.problem
            ? refused(record.problem)
            : await IMPORTERS[kind](job, record.value);
      }),
    );
  }
  return results;
}

export const importRecords: ApiAnswer<'importRecords'> = async (
  { ledger, catalog },
  { body, request },
) => {
  const job = { ledger, catalog, by: callerOf(request), dryRun: body.dry_run };
  return { results: await importAll(job, body.kind, body.records) };
};
