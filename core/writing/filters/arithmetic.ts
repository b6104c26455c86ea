// Liquid's arithmetic, in decimal. In binary, 19.9 times 3 is 59.699999999999996.

import Big from 'big.js';
import { isUnsafeNumber, unprintable } from '../unprintable.ts';

const PLAIN_DECIMAL = /^[+-]?(\d+(\.\d+)?|\.\d+)$/;

/** These bound the work of one step, however often a loop repeats it. */
const MOST_CHARACTERS = 400;
const MOST_DECIMALS = 40;

/** "1,999" is refused: it is 1999 in one country, and 1.999 in the next. */
export function decimalOf(value: unknown): Big {
  if (typeof value === 'number' && !isUnsafeNumber(value)) return new Big(value);
  const text = typeof value === 'string' ? value.trim() : '';
  if (text.length <= MOST_CHARACTERS && PLAIN_DECIMAL.test(text)) {
    return new Big(text.replace('+', ''));
  }
  throw unprintable('needs a number below 2^53, or plain decimal text such as "1999.00"');
}

/** A number where one is exact, so that conditions and ranges can use it. Otherwise, text. */
function resultOf(decimal: Big): number | string {
  const text = decimal.round(MOST_DECIMALS).toFixed();
  const number = Number(text);
  return String(number) === text && !isUnsafeNumber(number) ? number : text;
}

function floor(decimal: Big): Big {
  return decimal.round(0, decimal.lt(0) ? Big.roundUp : Big.roundDown);
}

function divisorOf(value: unknown): Big {
  const divisor = decimalOf(value);
  if (divisor.eq(0)) throw unprintable('divides by zero');
  return divisor;
}

type Operation = (value: Big, ...operands: unknown[]) => Big;

const OPERATIONS = {
  abs: (value) => value.abs(),
  at_least: (value, least) => (value.lt(decimalOf(least)) ? decimalOf(least) : value),
  at_most: (value, most) => (value.gt(decimalOf(most)) ? decimalOf(most) : value),
  ceil: (value) => floor(value.neg()).neg(),
  divided_by(value, divisor, isWhole) {
    const quotient = value.div(divisorOf(divisor));
    return isWhole ? floor(quotient) : quotient;
  },
  floor,
  minus: (value, other) => value.minus(decimalOf(other)),
  modulo(value, other) {
    // As in Liquid, the result has the divisor's sign.
    const divisor = divisorOf(other);
    return value.mod(divisor).plus(divisor).mod(divisor);
  },
  plus: (value, other) => value.plus(decimalOf(other)),
  round: (value, places = 0) => value.round(decimalOf(places).toNumber(), Big.roundHalfUp),
  times: (value, other) => value.times(decimalOf(other)),
  to_integer: (value) => value.round(0, Big.roundDown),
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;

export function calculate(
  name: OperationName,
  value: unknown,
  operands: unknown[],
): number | string {
  const operation: Operation = OPERATIONS[name];
  return resultOf(operation(decimalOf(value), ...operands));
}

export function sumOf(values: unknown[]): number | string {
  return resultOf(values.map(decimalOf).reduce((sum, value) => sum.plus(value), new Big(0)));
}
