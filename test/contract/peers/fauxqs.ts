import { openEmulator } from './emulator.ts';

export async function openFauxqs(needs) {
  const { buildApp } = await import('fauxqs');
  // Its own `startFauxqs` would listen on every interface.
  const app = buildApp({ logger: false });
  const aws = await openEmulator(await app.listen({ host: '127.0.0.1', port: 0 }), needs);
  return { ...aws, close: () => aws.close().then(() => app.close()) };
}
