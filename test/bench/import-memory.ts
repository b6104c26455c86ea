// Peak memory of `postroom import` for 1,000,000 rows against 100,000, into a sink on the loopback
// interface.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';

const LIMIT = 1.5;
const CLI = join(import.meta.dirname, '..', '..', 'bin', 'postroom.ts');
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

let received = 0;
const sink = createServer((request, response) => {
  void json(request).then(({ records }) => {
    received += records.length;
    response.end(JSON.stringify({ results: records.map(() => ({ outcome: 'imported' })) }));
  });
});
await once(sink.listen(0, '127.0.0.1'), 'listening');
const folder = mkdtempSync(join(tmpdir(), 'postroom-bench-'));

async function peakFor(rows) {
  const file = join(folder, `${rows}.csv`);
  writeFileSync(file, 'user_id,email,topic,date\n');
  const row = (n) => `u${n},person${n}@example.com,news,2026-03-04 12:00:00\n`;
  for (let from = 0; from < rows; from += 10_000)
    appendFileSync(file, Array.from({ length: 10_000 }, (_, n) => row(from + n)).join(''));
  received = 0;
  const args = [
    '--import',
    REPORT_PEAK,
    CLI,
    'import',
    'opt-outs',
    file,
    '--url',
    `http://127.0.0.1:${sink.address().port}`,
  ];
  const { stderr } = await promisify(execFile)(process.execPath, args, { cwd: folder });
  if (received !== rows) throw new Error(`The sink got ${received} of ${rows} rows`);
  const peak = Number(stderr.trim().split('\n').at(-1)) / 1024;
  console.log(`${rows.toLocaleString('en')} rows: ${peak.toFixed(0)} MB`);
  return peak;
}

try {
  const small = await peakFor(100_000);
  const ratio = (await peakFor(1_000_000)) / small;
  console.log(`Ratio ${ratio.toFixed(2)}; the limit is ${LIMIT}`);
  process.exitCode = ratio <= LIMIT ? 0 : 1;
} finally {
  sink.close();
  rmSync(folder, { recursive: true });
}
