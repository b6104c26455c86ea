// Plain JavaScript, so that any Node can run it and say what is wrong.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(
    `Postroom's scripts need Node 24, and this is ${process.version}.\n` +
      '`npm ci` installs Node 24 for them, unless install scripts are off. ' +
      'Run it again without --ignore-scripts.',
  );
  process.exit(1);
}
