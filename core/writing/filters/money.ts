import { code as isoCurrency } from 'currency-codes';
import { remembered } from '../remembered.ts';
import type { Reader } from '../settings.ts';
import { unprintable } from '../unprintable.ts';
import { decimalOf } from './arithmetic.ts';
import { formatNumber, withDecimals } from './numbers.ts';

/** How many decimals people write. For forints and rupiah, that is fewer than ISO 4217 has. */
const usualDecimals = remembered((currency: string): number => {
  const format = new Intl.NumberFormat('en', { style: 'currency', currency });
  return format.resolvedOptions().maximumFractionDigits ?? 0;
});

/** `Intl` knows the currencies that have been withdrawn, and those that are newer than the list. */
const exponentOf = remembered((currency: string): number | undefined => {
  const isKnownToIntl = Intl.supportedValuesOf('currency').includes(currency);
  return isoCurrency(currency)?.digits ?? (isKnownToIntl ? usualDecimals(currency) : undefined);
});

export function formatMoney(
  value: unknown,
  reader: Reader,
  code: unknown,
  isInMinorUnits: boolean,
): string {
  const currency = typeof code === 'string' ? code.trim().toUpperCase() : '';
  const exponent = currency.length === 3 ? exponentOf(currency) : undefined;
  if (exponent === undefined) throw unprintable("needs a currency's ISO 4217 code, such as 'EUR'");

  const given = decimalOf(value);
  if (isInMinorUnits && !given.mod(1).eq(0)) {
    // More likely than half a cent is an amount that is in dollars already.
    throw unprintable('has minor: true, and so needs a whole number. Use round if you computed it');
  }
  const amount = isInMinorUnits ? given.div(10 ** exponent) : given;
  // The usual decimals must not round away a part of what was charged.
  const usual = usualDecimals(currency);
  const decimals = amount.round(usual).eq(amount) ? usual : Math.max(usual, exponent);
  const options = { style: 'currency', currency, ...withDecimals(decimals) } as const;
  return formatNumber(amount.toFixed(), reader, options);
}
