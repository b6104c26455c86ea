import type { Api } from '../../../client/api.ts';
import {
  type ImportKind,
  type ImportOutcome,
  MAX_IMPORT_RECORDS,
  personIn,
} from '../../../core/api/imports.ts';
import { inGroups } from '../../rows/groups.ts';
import type { Entry } from './records.ts';

const BATCHES_AT_ONCE = 4;

export type Verdict =
  { line: number; outcome: ImportOutcome } | { line: number; outcome: 'bad'; problem: string };

interface Destination {
  api: Api;
  kind: ImportKind;
  dryRun: boolean;
}

const recordsIn = (batch: Entry[]): Record<string, unknown>[] =>
  batch.flatMap((entry) => (entry.problem === undefined ? [entry.record] : []));

async function send({ api, kind, dryRun }: Destination, batch: Entry[]): Promise<Verdict[]> {
  const records = recordsIn(batch);
  const results = records.length > 0 ? await api.importRecords(kind, records, { dryRun }) : [];
  return batch.map(({ line, problem }): Verdict => {
    if (problem !== undefined) return { line, outcome: 'bad', problem };
    const result = results?.shift();
    if (!result) throw new Error('The server did not answer as Postroom does');
    return result.outcome === 'invalid'
      ? { line, outcome: 'bad', problem: result.problem.detail }
      : { line, outcome: result.outcome };
  });
}

/** Sends a few batches at once, and gives their verdicts in the file's order. Two that name one person never overlap. */
export async function* sendAll(
  destination: Destination,
  entries: AsyncIterable<Entry>,
): AsyncGenerator<Verdict[]> {
  const flying: { people: Set<string>; verdicts: Promise<Verdict[]> }[] = [];
  for await (const batch of inGroups(entries, MAX_IMPORT_RECORDS)) {
    const people = new Set(recordsIn(batch).map(personIn));
    while (
      flying.length === BATCHES_AT_ONCE ||
      flying.some((other) => !other.people.isDisjointFrom(people))
    )
      for (const { verdicts } of flying.splice(0, 1)) yield await verdicts;
    const verdicts = send(destination, batch);
    // A failure is thrown when its turn comes.
    verdicts.catch(() => {});
    flying.push({ people, verdicts });
  }
  for (const { verdicts } of flying) yield await verdicts;
}
