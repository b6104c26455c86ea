// Bundles each function into dist/lambdas/<name>/index.js, so that synth needs no bundler or Docker.
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

const ROOT = join(import.meta.dirname, '..');

export async function bundle(entryPoints: Record<string, string>, outdir: string, options: BuildOptions = {}): Promise<void> {
  const { outputFiles } = await build({
    entryPoints,
    outdir,
    absWorkingDir: ROOT,
    bundle: true,
    platform: 'node',
    target: 'node24',
    format: 'cjs',
    // The SDK's ES modules shake down to the commands in use; its CommonJS builds do not.
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    logLevel: 'warning',
    ...options,
    write: false,
  });
  for (const { path, contents } of outputFiles) {
    // Written whole and then renamed, since another command may be reading the bundle.
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
}

export function bundleFunctions(outdir: string, options?: BuildOptions): Promise<void> {
  const handlers = readdirSync(join(ROOT, 'lambdas')).map(
    (name) => [`${name}/index`, join(ROOT, 'lambdas', name, 'handler.ts')] as const,
  );
  return bundle(Object.fromEntries(handlers.filter(([, file]) => existsSync(file))), outdir, options);
}

if (import.meta.main) await bundleFunctions(join(ROOT, 'dist', 'lambdas'));
