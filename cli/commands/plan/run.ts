import type { CompiledCatalog } from '../../../core/catalog/compiled.ts';
import { Catalog, CatalogError } from '../../../lib/catalog.ts';
import { apiFor, type OperateOptions, PARTLY, show } from '../../terminal/output.ts';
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
    if (!(error instanceof CatalogError) || error.message.startsWith('cannot read')) throw error;
    const faults = error.message.split('\n');
    process.exitCode = PARTLY;
    return show(options, { faults }, faults);
  }
  const api = await apiFor(options);
  const plan = planOf(await readHistory(api, await api.getCatalog(), next, options), next);
  show(options, plan, linesOf(plan));
  if (plan.cut_short) process.exitCode = PARTLY;
}
