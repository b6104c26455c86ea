import type { CompiledCatalog } from '../../../core/catalog/compiled.ts';
import { Catalog, CatalogError } from '../../../lib/catalog.ts';
import { deployedCatalog } from '../../terminal/deployed-catalog.ts';
import { apiFor, type OperateOptions, PARTLY_FAILED, show } from '../../terminal/output.ts';
import { readHistory } from './history.ts';
import { linesOf, planOf } from './report.ts';

export interface PlanOptions extends OperateOptions {
  catalog: string;
  since: number;
  limit: number;
}

export async function runPlan(options: PlanOptions): Promise<void> {
  let next: CompiledCatalog;
  try {
    next = Catalog.fromFile(options.catalog).compiled;
  } catch (error) {
    const hasFaults = error instanceof CatalogError && !error.message.startsWith('cannot read');
    if (!hasFaults) throw error;
    const faults = error.message.split('\n');
    process.exitCode = PARTLY_FAILED;
    show(options, { faults }, faults);
    return;
  }
  const api = await apiFor(options);
  const deployed = await deployedCatalog(api);
  const history = await readHistory(api, deployed, next, options);
  const plan = planOf(history, next);
  show(options, plan, linesOf(plan));
  if (plan.cut_short) process.exitCode = PARTLY_FAILED;
}
