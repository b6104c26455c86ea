#!/usr/bin/env node
// The `postroom` command. It is plain, old JavaScript, so that any Node can say what is wrong.
const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 22 || (major === 22 && minor < 12)) {
  console.error(
    `The postroom command needs Node 22.12 or later, and this is Node ${process.versions.node}.`,
  );
  process.exit(1);
}
void import('../dist/cli.cjs');
