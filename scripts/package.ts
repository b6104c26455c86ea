// What the package needs beyond `npm run build`: type declarations, the licences of the code inside
// the bundles, and an example that runs without mjml.

import { execFileSync } from 'node:child_process';
import { cpSync, globSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../lib/package-root.ts';
import { compileMjml } from '../lib/reading/mjml/run.ts';
import { bundleComponents, bundleConsole, bundleEntries, bundleFunctions } from './build.ts';

const DIST = join(PACKAGE_ROOT, 'dist');
const TSC = join(PACKAGE_ROOT, 'node_modules', 'typescript', 'bin', 'tsc');

/** The start of a file's path, as far as the folder of the npm package that it is in. */
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function writeDeclarations(): void {
  for (const project of ['tsconfig.package.json', 'tsconfig.inbox.json']) {
    execFileSync(process.execPath, [TSC, '-p', project], { cwd: PACKAGE_ROOT, stdio: 'inherit' });
  }
  // The .cjs entries are CommonJS, which both kinds of app can load, and their declarations must
  // say so too. The components are ES modules, so theirs are outside this folder.
  writeFileSync(join(DIST, 'types', 'package.json'), '{ "type": "commonjs" }\n');
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(PACKAGE_ROOT, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = readdirSync(join(PACKAGE_ROOT, folder));
  const texts = files.filter((file) => /^(licen[cs]e|notice)/i.test(file)).map(read);
  return [`==== ${name} ${version} (${license})`, ...texts].join('\n\n');
}

function writeNotices(bundledFiles: string[]): void {
  const folders = new Set(bundledFiles.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map(noticeOf);
  writeFileSync(join(DIST, 'lambdas', 'THIRD-PARTY-NOTICES'), notices.join('\n\n'));
}

/** A catalog knows MJML by its content, so each file can keep its name. */
function writeCompiledExample(): void {
  const folder = join(DIST, 'example');
  cpSync(join(PACKAGE_ROOT, 'example'), folder, { recursive: true });
  for (const file of globSync('**/*.mjml', { cwd: folder })) {
    const text = readFileSync(join(folder, file), 'utf8');
    const [result] = compileMjml([{ file, text }], folder);
    writeFileSync(join(folder, file), result?.html ?? '');
  }
}

rmSync(DIST, { recursive: true, force: true });
const [filesInFunctions] = await Promise.all([
  bundleFunctions(join(DIST, 'lambdas')),
  bundleEntries(),
  bundleComponents(),
  bundleConsole(),
]);
writeDeclarations();
writeNotices(filesInFunctions);
writeCompiledExample();
