// What the package needs beyond `npm run build`: type declarations, and the licences of the code inside the bundles.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../lib/package-root.ts';
import { bundleConsole, bundleEntries, bundleFunctions, bundleInbox } from './build.ts';

const DIST = join(PACKAGE_ROOT, 'dist');

rmSync(DIST, { recursive: true, force: true });
const [inputs] = await Promise.all([
  bundleFunctions(join(DIST, 'lambdas')),
  bundleEntries(),
  bundleInbox(),
  bundleConsole(),
]);

for (const project of ['tsconfig.package.json', 'tsconfig.inbox.json'])
  execFileSync(
    process.execPath,
    [join(PACKAGE_ROOT, 'node_modules', 'typescript', 'bin', 'tsc'), '-p', project],
    {
      cwd: PACKAGE_ROOT,
      stdio: 'inherit',
    },
  );
// The entries are CommonJS, which both kinds of app can load, and their declarations must say so too.
writeFileSync(join(DIST, 'types', 'package.json'), '{ "type": "commonjs" }\n');

const folders = new Set(
  inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const notices = [...folders].sort().map((folder) => {
  const read = (name: string): string => readFileSync(join(PACKAGE_ROOT, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(PACKAGE_ROOT, folder)).filter((file) =>
    /^(licen[cs]e|notice)/i.test(file),
  );
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
});
writeFileSync(join(DIST, 'lambdas', 'THIRD-PARTY-NOTICES'), notices.join('\n\n'));
