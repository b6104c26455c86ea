import { Command, InvalidArgumentError } from 'commander';
import { parseDuration } from '../../base/time.ts';
import { withTarget } from './target.ts';

export function demand<T>(value: T | undefined | false, rule: string): T {
  if (value === undefined || value === false) throw new InvalidArgumentError(rule);
  return value;
}

export const count = (text: string): number =>
  demand(/^[1-9]\d{0,8}$/.test(text) && Number(text), 'It must be a whole number above 0.');

export const duration = (text: string): number =>
  demand(parseDuration(text), 'It must be a length of time, such as 90m or 2d.');

/** A command that works on a sandbox or a deployed stack. */
export const operation = (name: string, description: string): Command =>
  withTarget(new Command(name)).description(description).option('--json', 'print JSON');
