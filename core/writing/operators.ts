// The operators of a condition, which Liquid would get wrong for two kinds of value that we make.

import { defaultOperators, type Operators } from 'liquidjs';
import { Markup } from './print.ts';

const ORDERING = ['<', '>', '<=', '>='];

const isDecimalText = (value: unknown): boolean =>
  typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value);

function comparable(operator: string, operands: unknown[]): unknown[] {
  // Liquid's `blank` knows only strings.
  const [left, right, ...rest] = operands.map((one) =>
    one instanceof Markup ? one.valueOf() : one,
  );
  // A long quotient is text, and as text "10.3" comes before "9.6".
  const areNumbers = ORDERING.includes(operator) && isDecimalText(left) && isDecimalText(right);
  return areNumbers ? [Number(left), Number(right), ...rest] : [left, right, ...rest];
}

export const OPERATORS: Operators = Object.fromEntries(
  Object.entries(defaultOperators).map(([name, operator]) => [
    name,
    (...operands: unknown[]) => Reflect.apply(operator, undefined, comparable(name, operands)),
  ]),
);
