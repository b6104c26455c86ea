import type { Json } from '../template.ts';
import type { Result } from './functions.ts';

/**
 * Which of a batch's items Lambda counts as failed. An identifier that it does not know fails them
 * all.
 */
export function failedItems(mapping: Json, result: Result, ids: string[]): string[] {
  if (!result.ok) return ids;
  if (!mapping.FunctionResponseTypes?.includes('ReportBatchItemFailures')) return [];
  const failures: Json[] = result.value?.batchItemFailures ?? [];
  const named: string[] = failures.map((failure) => failure.itemIdentifier);
  return named.every((id) => ids.includes(id)) ? named : ids;
}
