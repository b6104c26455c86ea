// A user's project in a scratch folder, with this checkout installed in it as `postroom`.
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../lib/package-root.ts';
import { scratch } from './journeys/room.ts';

const SOURCES = {
  postroom: 'lib/index.ts',
  'postroom/client': 'client/index.ts',
  'postroom/testing': 'client/testing/index.ts',
  'postroom/inbox': 'client/browser/inbox.ts',
  'postroom/preferences': 'client/browser/preferences.ts',
};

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

  /** Against the source, since the declarations are built only when the package is. */
  function typecheck(options, files) {
    const paths = Object.entries(SOURCES).map(([name, file]) => [name, [join(PACKAGE_ROOT, file)]]);
    const config = {
      extends: join(PACKAGE_ROOT, 'tsconfig.json'),
      compilerOptions: { paths: Object.fromEntries(paths), ...options },
      include: [files],
      exclude: [],
    };
    write('tsconfig.json', JSON.stringify(config));
    return node([join(PACKAGE_ROOT, 'node_modules', 'typescript', 'bin', 'tsc')]);
  }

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
    typecheck: () => typecheck({}, '*.ts'),
    /** The same for a browser's code, in JSX. */
    typecheckPages: (jsxImportSource) =>
      typecheck(
        { jsx: 'react-jsx', jsxImportSource, lib: ['es2023', 'dom'], types: ['react'] },
        '*.tsx',
      ),
  };
}
