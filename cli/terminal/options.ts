import { Command, InvalidArgumentError, Option } from 'commander';
import type * as v from 'valibot';
import { check } from '../../base/problem.ts';
import { parseDuration } from '../../base/time.ts';
import { ListName } from '../../core/people/list.ts';
import { TenantId } from '../../core/people/tenant.ts';
import { withTarget } from './target.ts';

export function countOption(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

export function durationOption(text: string): number {
  const duration = parseDuration(text);
  if (duration !== undefined) return duration;
  throw new InvalidArgumentError('It must be a length of time, such as 90m or 2d.');
}

export function portOption(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a port from 0 to 65535.');
}

/** A command that works on a sandbox or a deployed stack. */
export const operation = (name: string, description: string): Command =>
  withTarget(new Command(name)).description(description).option('--json', 'print JSON');

/** Commander's parser for a value that the API would check with `schema`. */
function checkedBy(schema: v.GenericSchema<string | number, string>): (text: string) => string {
  return (text) => {
    const read = check(schema, text, 'It');
    if (read.problem) throw new InvalidArgumentError(`${read.problem.detail}.`);
    return read.value;
  };
}

export const tenantOption = (description: string): Option =>
  new Option('--tenant <id>', description).argParser(checkedBy(TenantId));

export const listOption = (description: string): Option =>
  new Option('--list <name>', description).argParser(checkedBy(ListName));
