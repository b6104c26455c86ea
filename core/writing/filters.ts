// The filters that Postroom adds or changes. Those in filters/ need large libraries, so a function
// reads each of those files only when a template first uses it.

import { type FilterImplOptions, filters as LIQUID_FILTERS, toValue } from 'liquidjs';
import { isNil } from './chain.ts';
import { calculate, type OperationName, sumOf } from './filters/arithmetic.ts';
import { formatDate, readMoment } from './filters/dates.ts';
import { formatMoney } from './filters/money.ts';
import { formatNumber, withDecimals } from './filters/numbers.ts';
import { textOf } from './filters/tags.ts';
import { translate } from './filters/translate.ts';
import { truncate } from './filters/truncate.ts';
import { holdsMarkup } from './markup.ts';
import { Markup, printHtml, printText } from './print.ts';
import { renderingOf } from './settings.ts';
import { unprintable } from './unprintable.ts';

export type Handler = Exclude<FilterImplOptions, { raw: boolean }>;
export type Call = ThisParameterType<Handler>;

export const liquidFilter = (name: string): Handler => LIQUID_FILTERS[name] as Handler;

const isHtml = ({ context }: Call): boolean => renderingOf(context).medium === 'html';

/** Liquid passes `name: value` as a pair, which only its token tells from a list. */
export function sortArguments(
  { token }: Call,
  all: unknown[],
): { plain: unknown[]; named: [string, unknown][] } {
  const isNamed = (place: number): boolean => Array.isArray(token.args[place]);
  return {
    plain: all.filter((_, place) => !isNamed(place)),
    named: all.filter((_, place) => isNamed(place)) as [string, unknown][],
  };
}

export const ARITHMETIC: OperationName[] = [
  'abs',
  'at_least',
  'at_most',
  'ceil',
  'divided_by',
  'floor',
  'minus',
  'modulo',
  'plus',
  'round',
  'times',
  'to_integer',
];

const arithmetic =
  (name: OperationName): Handler =>
  (value, ...operands) =>
    calculate(name, value, operands);

const isAbsent = (value: unknown): boolean => isNil(value) || value === '';

/** These never meet `Markup`: all-filters.ts shows them its text. */
export const FOR_TEXT: Record<string, Handler> = {
  ...Object.fromEntries(ARITHMETIC.map((name) => [name, arithmetic(name)])),

  *sum(list, property): Generator<unknown, unknown, unknown[]> {
    if (property === undefined) return sumOf([toValue(list) ?? []].flat());
    return sumOf(yield liquidFilter('map').call(this, list, property));
  },

  number(value, places) {
    if (isAbsent(value)) return '';
    const options = places === undefined ? {} : withDecimals(places);
    return formatNumber(value, renderingOf(this.context).reader, options);
  },

  money(value, ...rest) {
    if (isAbsent(value)) return '';
    const { plain, named } = sortArguments(this, rest);
    const { minor = false, ...others } = Object.fromEntries(named);
    if (plain.length > 1 || Object.keys(others).length > 0 || typeof minor !== 'boolean') {
      throw unprintable('gives money something besides a currency and minor: true');
    }
    return formatMoney(value, renderingOf(this.context).reader, plain[0], minor);
  },

  date(value, format, zone) {
    if (isAbsent(value)) return '';
    const { reader } = renderingOf(this.context);
    const moment = readMoment(value, toValue(zone) ?? reader.timeZone);
    return formatDate(moment, reader, isNil(format) ? undefined : printText(format), (digits) =>
      liquidFilter('date').call(this, new Date(moment.time), digits, moment.zone),
    );
  },

  truncate: (value, length = 50, ending = '...') =>
    truncate(printText(value), Number(length), printText(ending)),

  /** What is left is text, so its entities are read. It is safe even before `raw`. */
  strip_html(value) {
    const text = textOf(liquidFilter('strip_html').call(this, value) as string);
    return isHtml(this) ? new Markup(printHtml(text)) : text;
  },
};

/** In HTML, what a filter escapes is `Markup`, so that it is not escaped again. */
const escaping = (name: string, toHtml: (value: unknown, call: Call) => unknown): Handler =>
  function (value) {
    if (!isHtml(this)) return liquidFilter(name).call(this, value);
    return new Markup(String(toHtml(value, this)));
  };

/** These take `Markup` as it is. */
export const FOR_MARKUP: Record<string, Handler> = {
  escape: escaping('escape', printHtml),
  xml_escape: escaping('xml_escape', printHtml),
  escape_once: escaping('escape_once', (value, call) =>
    holdsMarkup(value) ? printHtml(value) : liquidFilter('escape_once').call(call, value),
  ),
  newline_to_br: escaping('newline_to_br', (value) => printHtml(value).replace(/\r?\n/g, '<br>\n')),

  t(input, ...rest) {
    const { library, reader } = renderingOf(this.context);
    const key = printText(input);
    const holdsHtml = key.endsWith('_html');
    const print = holdsHtml ? printHtml : printText;
    const values = sortArguments(this, rest).named.map(([name, value]) => [name, print(value)]);
    const text = translate(library, reader, key, Object.fromEntries(values));
    return holdsHtml ? new Markup(text) : text;
  },
};
