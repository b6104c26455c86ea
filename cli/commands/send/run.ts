import { stat } from 'node:fs/promises';
import { Api } from '../../../client/api.ts';
import { readRows, sizeOf } from '../../rows/read.ts';
import { printable } from '../../rows/text.ts';
import { confirm, type OperateOptions, PARTLY, show } from '../../terminal/output.ts';
import { Progress } from '../../terminal/progress.ts';
import { busOf, findTarget } from '../../terminal/target.ts';
import { notingColumns, RECIPIENT_COLUMNS } from './columns.ts';
import { awaitIntake, readEarlier } from './earlier.ts';
import { emitAll, type Route } from './emit.ts';
import { type Mailing, prepare } from './mailing.ts';
import { type BadRow, checkRow, type GoodRow } from './rows.ts';
import { sampleInWords, sampleOf } from './sample.ts';
import { survey, type Verdict } from './survey.ts';

export interface SendOptions extends OperateOptions {
  type: string;
  to: string;
  campaign: string;
  data?: string;
  bus?: string;
  dryRun?: boolean;
}

const PROBLEMS_KEPT = 100;

interface Checked {
  counts: Record<'rows' | Verdict['is'], number>;
  problems: BadRow[];
  /** The lines to send. */
  lines: Set<number>;
  /** How each column was read. */
  readings: Set<string>;
  first?: GoodRow;
}

const number = (count: number): string => count.toLocaleString('en');
const people = (count: number): string => `${number(count)} ${count === 1 ? 'person' : 'people'}`;

async function findRoute(options: SendOptions): Promise<Route> {
  const target = await findTarget(options);
  const known = await busOf(target);
  const bus = known ?? options.bus;
  if (!bus)
    throw new Error(
      'A deployed API does not tell its bus. Use --stack NAME, or add --bus with the BusName output.',
    );
  if (options.bus && options.bus !== bus)
    throw new Error(`This Postroom's bus is ${bus}. Leave --bus out.`);
  return { api: new Api(target.api), aws: target.aws, bus, isGuess: !known };
}

async function checkFile(
  api: Api,
  mailing: Mailing,
  file: string,
  progress: Progress,
): Promise<Checked> {
  const size = await sizeOf(file);
  let share = 0;
  const rows = readRows(file, RECIPIENT_COLUMNS, (bytes) => {
    share = bytes / size;
  });
  const counts = { rows: 0, to_send: 0, already_sent: 0, repeated: 0, bad: 0 };
  const checked: Checked = { counts, problems: [], lines: new Set(), readings: new Set() };
  const lookups = {
    wasReached: await readEarlier(api, mailing),
    profileOf: (userId: string) => api.getUser(userId),
  };
  for await (const row of survey(mailing, notingColumns(rows, checked.readings), lookups)) {
    counts[row.is]++;
    if (row.is === 'bad') {
      progress.note(`${file}:${row.line} ${row.problem}`);
      if (counts.bad <= PROBLEMS_KEPT)
        checked.problems.push({ line: row.line, problem: row.problem });
    } else if (row.is === 'repeated')
      progress.note(`${file}:${row.line} is left out: the same person is on an earlier line`);
    else if (row.is === 'to_send') {
      checked.lines.add(row.line);
      checked.first ??= row;
    }
    if (++counts.rows % 100 === 0) progress.show(counts.rows, counts.bad, share);
  }
  return checked;
}

async function* rowsOn(
  lines: Set<number>,
  mailing: Mailing,
  file: string,
  checkedAt: number,
): AsyncGenerator<GoodRow> {
  const changed = new Error(`${file} has changed since it was checked.`);
  if ((await stat(file)).mtimeMs !== checkedAt) throw changed;
  for await (const given of readRows(file, RECIPIENT_COLUMNS)) {
    if (!lines.has(given.line)) continue;
    const row = checkRow(mailing, given);
    if (row.problem !== undefined) throw changed;
    yield row;
  }
  if ((await stat(file)).mtimeMs !== checkedAt) throw changed;
}

export async function runSend(options: SendOptions): Promise<void> {
  const { to: file, dryRun = false } = options;
  await sizeOf(file);
  const route = await findRoute(options);
  const { api } = route;
  const mailing = await prepare(api, options);
  const { type, campaign, notes } = mailing;
  const progress = new Progress(process.stderr);
  let queued = 0;
  try {
    if (!dryRun)
      await awaitIntake(api, mailing, () =>
        progress.note("Waiting until an earlier run's events have been taken in."),
      );
    const { mtimeMs } = await stat(file);
    const { counts, problems, lines, readings, first } = await checkFile(
      api,
      mailing,
      file,
      progress,
    );
    const sample = first ? await sampleOf(api, mailing, first) : null;
    const tally = `${number(counts.rows)} ${counts.rows === 1 ? 'row' : 'rows'}: ${number(counts.to_send)} to send, ${number(counts.already_sent)} already sent, ${number(counts.repeated)} repeated, ${number(counts.bad)} bad.`;
    if (readings.size > 0) progress.note(`Read the columns ${[...readings].join(', ')}.`);
    for (const line of [...(sample ? sampleInWords(sample) : []), ...notes, tally])
      progress.note(line);

    if (!dryRun && lines.size > 0) {
      await confirm(
        options,
        `Send ${type.name} (${type.class}) to ${people(lines.size)}, as the campaign ${campaign}?`,
      );
      for await (const more of emitAll(route, mailing, rowsOn(lines, mailing, file, mtimeMs))) {
        queued += more;
        progress.show(queued, counts.bad, queued / lines.size);
      }
      progress.clear();
    }
    const { already_sent, bad } = counts;
    const nobody =
      already_sent > 0
        ? `Everyone ${bad > 0 ? 'on a good row' : 'in the file'} has had ${type.name} already, in the campaign ${campaign}.`
        : 'The file has no good row.';
    show(
      options,
      { type: type.name, campaign, dry_run: dryRun, ...counts, queued, notes, sample, problems },
      [
        lines.size === 0
          ? `${nobody} ${dryRun ? 'This was a dry run' : 'Nothing was queued'}.`
          : dryRun
            ? `This was a dry run. It would queue ${type.name} for ${people(lines.size)}.`
            : `Queued ${type.name} for ${people(queued)}, in the campaign ${campaign}.`,
      ],
    );
    if (counts.bad > 0) process.exitCode = PARTLY;
  } catch (error) {
    progress.clear();
    const next =
      queued > 0
        ? `\nStopped after ${people(queued)}. Run the same command to reach the rest.`
        : '';
    throw new Error(printable((error as Error).message) + next);
  }
}
