// The filters that Postroom adds or changes. Those in filters/ need large libraries, so a function
// reads each of those files only when a template first uses it.

import { type FilterImplOptions, filters as LIQUID_FILTERS, toValue } from 'liquidjs';
import { FILTERS_FOR_NULL, IsNull, isBeforeRaw, isNil } from './chain.ts';
import { calculate, type OperationName, sumOf } from './filters/arithmetic.ts';
import { formatDate, readMoment } from './filters/dates.ts';
import { formatMoney } from './filters/money.ts';
import { formatNumber, withDecimals } from './filters/numbers.ts';
import { textOf } from './filters/tags.ts';
import { translate } from './filters/translate.ts';
import { truncate } from './filters/truncate.ts';
import { AS_HTML, DROPPING_TAGS, holdsMarkup, keepingTags } from './markup.ts';
import { Markup, printHtml, printKey, printText } from './print.ts';
import { renderingOf } from './settings.ts';
import { unprintable } from './unprintable.ts';

type Handler = Exclude<FilterImplOptions, { raw: boolean }>;
type Call = ThisParameterType<Handler>;

const liquidFilter = (name: string): Handler => LIQUID_FILTERS[name] as Handler;

const isHtml = ({ context }: Call): boolean => renderingOf(context).medium === 'html';

/** Liquid passes `name: value` as a pair, which only its token tells from a list. */
function sortArguments(
  { token }: Call,
  all: unknown[],
): { plain: unknown[]; named: [string, unknown][] } {
  const isNamed = (place: number): boolean => Array.isArray(token.args[place]);
  return {
    plain: all.filter((_, place) => !isNamed(place)),
    named: all.filter((_, place) => isNamed(place)) as [string, unknown][],
  };
}

const ARITHMETIC: OperationName[] = [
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

const FOR_TEXT: Record<string, Handler> = {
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
const FOR_MARKUP: Record<string, Handler> = {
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

const COUNTING_OR_ENCODING =
  /^(size|number_of_words|strip_html|slugify|inspect|json.*|url_.*|.*_escape|base64_.*|.*sha256)$/;

function seeingText(name: string, handler: Handler): Handler {
  function* disguised(this: Call, inputs: unknown[]): Generator<unknown, unknown, unknown> {
    const usual = COUNTING_OR_ENCODING.test(name) ? DROPPING_TAGS : keepingTags();
    const disguise = isBeforeRaw(this.token) && usual !== DROPPING_TAGS ? AS_HTML : usual;
    const [value, ...rest] = inputs.map(disguise.put);
    return disguise.lift(yield handler.call(this, value, ...rest));
  }
  return function (...inputs) {
    return holdsMarkup(inputs) ? disguised.call(this, inputs) : handler.apply(this, inputs);
  };
}

function refusingNull(name: string, handler: Handler): Handler {
  if (FILTERS_FOR_NULL.includes(name)) return handler;
  return function (value, ...rest) {
    if (renderingOf(this.context).refusesNull) {
      const { plain, named } = sortArguments(this, rest);
      if ([value, ...plain, ...named.map(([, one]) => one)].includes(null)) throw new IsNull();
    }
    return handler.call(this, value, ...rest);
  };
}

/** More than any provider takes, and well within a function's memory. */
export const MOST_CHARACTERS = 40_000_000;

function printing(print: (value: unknown, call: Call) => string): Handler {
  return refusingNull('print', function (value) {
    const text = print(value, this);
    const rendering = renderingOf(this.context);
    rendering.printed += text.length;
    if (rendering.printed > MOST_CHARACTERS) throw new Error('output limit exceeded');
    return text;
  });
}

const PRINTERS = { text: printText, html: printHtml, key: printKey };

/** Liquid ends every output with this, unless it ends in `raw`. */
export const printOutput = printing((value, { context }) =>
  PRINTERS[renderingOf(context).medium](value),
);

const raw = {
  raw: true,
  handler: printing((value) =>
    [value]
      .flat()
      .map((one) => (one instanceof Markup ? one.html : printText(one)))
      .join(''),
  ),
};

/** Their results differ a little from Liquid's own, which stored keys were made with. */
const REFINED = [...ARITHMETIC, 'sum', 'truncate', 'strip_html'];

/** A key must come out as it always has. Our filter then only refuses what it would anywhere. */
function keepingKeys(name: string, handler: Handler): Handler {
  return function* (...inputs): Generator<unknown, unknown, unknown> {
    const result = yield handler.apply(this, inputs);
    if (renderingOf(this.context).medium !== 'key') return result;
    return yield liquidFilter(name).apply(this, inputs);
  };
}

/** Liquid's `date_to_*` are left out, since they would guess at a date's spelling. */
export function allFilters(): Record<string, FilterImplOptions> {
  const filters: Record<string, FilterImplOptions> = { raw };
  for (const [name, filter] of Object.entries({ ...LIQUID_FILTERS, ...FOR_TEXT, ...FOR_MARKUP })) {
    if (name === 'raw' || name.startsWith('date_to_')) continue;
    const handler = REFINED.includes(name)
      ? keepingKeys(name, filter as Handler)
      : (filter as Handler);
    filters[name] = refusingNull(name, name in FOR_MARKUP ? handler : seeingText(name, handler));
  }
  return filters;
}
