// A user's project in a scratch folder, with this checkout installed in it as `postroom`.
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../lib/package-root.ts';
import { scratch } from './journeys/room.ts';

export function project() {
  const folder = scratch();
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  /** Never throws. `code` is 0 on success. */
  const node = (args, env = {}) =>
    promisify(execFile)(process.execPath, args, {
      cwd: folder,
      env: { ...process.env, ...env },
    }).then(
      (output) => ({ code: 0, ...output }),
      ({ code, stdout, stderr }) => ({ code, stdout, stderr }),
    );

  write('package.json', '{ "type": "module" }');
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(PACKAGE_ROOT, join(folder, 'node_modules', 'postroom'));
  for (const name of readdirSync(join(PACKAGE_ROOT, 'node_modules')))
    symlinkSync(join(PACKAGE_ROOT, 'node_modules', name), join(folder, 'node_modules', name));

  return {
    folder,
    write,
    node,
    postroom: (...args) => node([join(PACKAGE_ROOT, 'bin', 'launch.js'), ...args]),
    /** Against the source, since the declarations are built only when the package is. */
    typecheck() {
      const paths = Object.fromEntries(
        Object.entries({
          postroom: 'lib',
          'postroom/client': 'client',
          'postroom/testing': 'client/testing',
        }).map(([name, entry]) => [name, [join(PACKAGE_ROOT, entry, 'index.ts')]]),
      );
      write(
        'tsconfig.json',
        JSON.stringify({
          extends: join(PACKAGE_ROOT, 'tsconfig.json'),
          compilerOptions: { paths },
          include: ['*.ts'],
          exclude: [],
        }),
      );
      return node([join(PACKAGE_ROOT, 'node_modules', 'typescript', 'bin', 'tsc')]);
    },
  };
}
