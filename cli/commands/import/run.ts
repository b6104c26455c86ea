import { Api } from '../../../client/api.ts';
import type { ImportKind } from '../../../core/api/imports.ts';
import { plainName } from '../../rows/columns.ts';
import type { DateOrder } from '../../rows/dates.ts';
import { readRows, sizeOf } from '../../rows/read.ts';
import type { Row } from '../../rows/row.ts';
import { printable, quoted } from '../../rows/text.ts';
import { PARTLY, show } from '../../terminal/output.ts';
import { Progress } from '../../terminal/progress.ts';
import { findTarget, type TargetOptions } from '../../terminal/target.ts';
import { sendAll } from './batches.ts';
import { openCheckpoint } from './checkpoint.ts';
import { columnsFor, type Entry, type Reading, toEntry } from './records.ts';
import { count, emptyTally, type Tally } from './tally.ts';

export interface ImportOptions extends TargetOptions {
  fromSes?: boolean;
  dryRun?: boolean;
  json?: boolean;
  dateOrder?: DateOrder;
  ignore?: string[];
}

const MOST_COLUMNS_NAMED = 100;

async function* entriesAfter(
  line: number,
  rows: AsyncIterable<Row>,
  reading: Reading,
): AsyncGenerator<Entry> {
  for await (const row of rows) if (row.line > line) yield toEntry(row, reading);
}

function inWords({ counts }: Tally, dryRun: boolean): string {
  const [rows, imported, unchanged, superseded, bad] = [
    counts.rows,
    counts.imported,
    counts.unchanged,
    counts.superseded,
    counts.bad,
  ].map((n) => n.toLocaleString('en'));
  const words = `${rows} ${counts.rows === 1 ? 'row' : 'rows'}: ${imported} ${dryRun ? 'to import' : 'imported'}, ${unchanged} unchanged, ${superseded} superseded, ${bad} bad.`;
  return dryRun ? `${words} This was a dry run, and nothing was written.` : words;
}

/** With no `file`, it reads SES's list. */
export async function runImport(
  kind: ImportKind,
  file: string | undefined,
  options: ImportOptions,
): Promise<void> {
  const { dryRun = false, dateOrder } = options;
  const size = file && (await sizeOf(file));
  const target = await findTarget(options);
  const api = new Api(target.api);
  const progress = new Progress(process.stderr);
  const report = (bad: Tally['problems'][number]): void =>
    progress.note(`${file ?? 'SES'}:${bad.line} ${bad.problem}`);

  const ignored = new Set<string>();
  const onIgnored = (column: string): void => {
    if (ignored.has(column) || ignored.size === MOST_COLUMNS_NAMED) return;
    ignored.add(column);
    progress.note(`Ignoring the column ${quoted(column)}.`);
  };
  const reading = { kind, dateOrder, ignore: (options.ignore ?? []).map(plainName), onIgnored };

  const checkpoint =
    file && !dryRun
      ? await openCheckpoint(file, [kind, target.api.url, dateOrder, reading.ignore])
      : undefined;
  const tally = checkpoint?.saved ?? emptyTally();
  const resumedAfter = tally.line;
  if (checkpoint?.saved) {
    progress.note(
      `Resuming after line ${resumedAfter}. To start again instead, delete ${checkpoint.path}.`,
    );
    tally.problems.forEach(report);
    const unlisted = tally.counts.bad - tally.problems.length;
    if (unlisted > 0)
      progress.note(`${unlisted} more of the earlier rows were bad. --dry-run lists them all.`);
  }

  let bytesRead = 0;
  const onRead = (bytes: number): void => {
    bytesRead = bytes;
  };
  const rows = file
    ? readRows(file, columnsFor(reading), onRead)
    : (await import('./ses.ts')).readSesList(target.aws);
  try {
    for await (const verdicts of sendAll(
      { api, kind, dryRun },
      entriesAfter(resumedAfter, rows, reading),
    )) {
      for (const verdict of verdicts) {
        count(tally, verdict);
        if (verdict.outcome === 'bad') report(verdict);
      }
      checkpoint?.save(tally);
      progress.show(tally.counts.rows, tally.counts.bad, size ? bytesRead / size : undefined);
    }
  } catch (error) {
    const next =
      checkpoint && tally.line > 0
        ? `\nStopped after line ${tally.line}. Run the same command to go on from there.`
        : '';
    throw new Error(printable((error as Error).message) + next);
  } finally {
    progress.clear();
  }
  checkpoint?.remove();

  const summary = {
    kind,
    dry_run: dryRun,
    ...tally.counts,
    resumed_after_line: resumedAfter || null,
    ignored_columns: [...ignored],
    problems: tally.problems,
  };
  show(options, summary, [inWords(tally, dryRun)]);
  if (tally.counts.bad > 0) process.exitCode = PARTLY;
}
