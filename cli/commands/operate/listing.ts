import type { Command } from 'commander';
import { countOption, operation } from '../../terminal/options.ts';
import { type OperateOptions, show, table } from '../../terminal/output.ts';

export type ListOptions = OperateOptions & { limit: number };

export const listCommand = (description: string): Command =>
  operation('list', description).option('--limit <count>', 'how many to show', countOption, 50);

/** `columns` gives each heading, and how to fill the cells under it. */
export async function showList<Item>(
  options: ListOptions,
  source: AsyncIterable<Item>,
  columns: Record<string, (item: Item) => string | number | null>,
): Promise<void> {
  const items: Item[] = [];
  let more = false;
  for await (const item of source) {
    more = items.length === options.limit;
    if (more) break;
    items.push(item);
  }
  const rows = items.map((item) => Object.values(columns).map((cell) => `${cell(item) ?? '-'}`));
  const lines = rows.length > 0 ? table([Object.keys(columns), ...rows]) : ['There are none.'];
  if (more) lines.push(`There are more. Raise --limit from ${options.limit} to see them.`);
  show(options, { items, more }, lines);
}
