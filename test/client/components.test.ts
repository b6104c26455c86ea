// What the two components are like outside a browser.

import { execFileSync } from 'node:child_process';
import { PACKAGE_ROOT } from '../../lib/package-root.ts';
import { project } from '../project.ts';

test.each([
  ['inbox', 'PostroomInbox'],
  ['preferences', 'PostroomPreferences'],
])('a server can import postroom/%s', (entry, name) => {
  const script = `console.log(typeof (await import('postroom/${entry}')).${name})`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: PACKAGE_ROOT,
  });
  expect(`${output}`).toBe('function\n');
});

test.each(['react', 'preact'])('both have types in the JSX of %s', async (framework) => {
  const app = project();
  app.write(
    'page.tsx',
    `import 'postroom/inbox';
import 'postroom/preferences';
const getToken = async () => 'token';
export const good = [
  <postroom-inbox url="/" getToken={getToken} onnavigate={(event) => event.detail.url?.length} />,
  <postroom-preferences url="/" getToken={getToken} />,
];
document.querySelector('postroom-inbox')?.addEventListener('read', ({ detail }) => detail.title);
// @ts-expect-error
export const misspelt = <postroom-inbox uri="/" />;
// @ts-expect-error
export const mistyped = <postroom-preferences getToken="token" />;
`,
  );
  expect(await app.typecheckPages(framework)).toEqual({ code: 0, stdout: '', stderr: '' });
});
