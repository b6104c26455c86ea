import { statSync } from 'node:fs';
import { Command } from 'commander';
import { counted } from '../../base/words.ts';
import { describePolicy } from '../../core/explain/policy.ts';
import { catalogFile, USUAL_CATALOG } from '../terminal/catalog-file.ts';
import { PARTLY, show, table } from '../terminal/output.ts';

const HELP = `
Example:
  postroom check --catalog notifications/catalog.yaml

Exit status: 0 if the catalog is sound, 2 if it has faults, 1 if it could not be checked.`;

/** These have a column of their own, or would crowd the table. `--json` has them all. */
const NOT_UNDER_RULES = [
  'event',
  'class',
  'channels',
  'topic',
  'retries',
  'loopLimit',
  'mayFollow',
  'retainFor',
  'dedupKey',
  'cancelKey',
  'cancelOn',
  'groupBy',
  'formerly',
];

function rulesIn(policy: Record<string, string | undefined>): string {
  const shown = Object.entries(policy).filter(
    ([key, words]) => words && !NOT_UNDER_RULES.includes(key),
  );
  return shown.map(([key, words]) => `${key} ${words}`).join('; ');
}

export const checkCommand = (): Command =>
  new Command('check')
    .description("list a catalog's faults, or else its types and their policy")
    .option('--catalog <file>', `a catalog in YAML or JSON (default: ${USUAL_CATALOG})`)
    .option('--json', 'print the faults, and every policy key of each type, as JSON')
    .addHelpText('after', HELP)
    .action(check);

async function check(options: { catalog?: string; json?: boolean }): Promise<void> {
  const file = catalogFile(options.catalog);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Error(`cannot read ${file}: there is no such file.`);
  const { Catalog, CatalogError } = await import('../../lib/catalog.ts');
  try {
    const types = Catalog.fromFile(file).compiled.types.map((type) => ({
      type: type.name,
      policy: describePolicy(type),
      policy_version: type.policyVersion,
      template_version: type.templateVersion,
    }));
    const rows = types.map(({ type, policy, policy_version }) => [
      type,
      ...[policy.class, policy.channels, policy.topic].map((words) => words ?? '-'),
      policy_version,
      rulesIn(policy),
    ]);
    const header = ['TYPE', 'CLASS', 'CHANNELS', 'TOPIC', 'POLICY', 'RULES'];
    show(options, { catalog: file, faults: [], types }, [
      ...table([header, ...rows]),
      '',
      `${file} has no faults.`,
    ]);
  } catch (error) {
    if (!(error instanceof CatalogError)) throw error;
    const faults = error.message.split('\n');
    const total = `${file} has ${counted(faults.length, 'fault')}.`;
    show(options, { catalog: file, faults, types: [] }, [...faults, '', total]);
    process.exitCode = PARTLY;
  }
}
