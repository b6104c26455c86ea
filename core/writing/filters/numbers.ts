import { localeOfFormats } from '../language.ts';
import { remembered } from '../remembered.ts';
import type { Reader } from '../settings.ts';
import { decimalOf } from './arithmetic.ts';

const formatFor = remembered(
  (locale: string, options: Intl.NumberFormatOptions) => new Intl.NumberFormat(locale, options),
);

export function formatNumber(
  value: unknown,
  reader: Reader,
  options: Intl.NumberFormatOptions = {},
): string {
  // `Intl` prints decimal text exactly, however long it is.
  const exact = decimalOf(value).toFixed() as Intl.StringNumericLiteral;
  return formatFor(localeOfFormats(reader), options).format(exact);
}

export function withDecimals(places: unknown): Intl.NumberFormatOptions {
  const digits = decimalOf(places).toNumber();
  return { minimumFractionDigits: digits, maximumFractionDigits: digits };
}
