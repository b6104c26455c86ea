import { bareAddress } from '../../base/address.ts';
import { together } from '../../base/async.ts';
import { iso } from '../../base/time.ts';
import type { Health } from '../../core/api/replies.ts';
import type { CompiledCatalog } from '../../core/catalog/compiled.ts';
import { CLASSES } from '../../core/notification/classes.ts';
import { isStillFailing } from '../../core/sending/health.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { json, type Reply } from '../runtime/http.ts';

export async function getHealth(
  ledger: Ledger,
  catalog: CompiledCatalog,
  feeds: string[],
): Promise<Reply> {
  const [quota, lanes] = await together([
    ledger.pace.quota(),
    together(CLASSES.map((klass) => ledger.lanes.health(klass))),
  ]);
  const mailed = catalog.types.filter(({ channels }) => channels.email);
  return json(200, {
    now: iso(Date.now()),
    senders: [...new Set(mailed.flatMap(({ from }) => bareAddress(from) ?? []))],
    providers: catalog.providers ?? [],
    feeds,
    reserved_security_workers: catalog.reservedSecurityWorkers ?? null,
    swept_at: quota.measuredAt > 0 ? iso(quota.measuredAt) : null,
    lanes: CLASSES.map((name, index) => {
      const lane = lanes[index] ?? { failures: 0 };
      return {
        class: name,
        failing: isStillFailing(lane, Date.now()),
        receipts_checked_at: lane.checked ? iso(lane.checked.at) : null,
        receipts_heard: lane.checked?.heard ?? null,
      };
    }),
  } satisfies Health);
}
