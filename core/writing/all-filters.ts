// Liquid's filters and ours, each wrapped so that it deals rightly with markup, null and keys.

import { type FilterImplOptions, filters as LIQUID_FILTERS } from 'liquidjs';
import { FILTERS_FOR_NULL, IsNull, isBeforeRaw } from './chain.ts';
import {
  ARITHMETIC,
  type Call,
  FOR_MARKUP,
  FOR_TEXT,
  type Handler,
  liquidFilter,
  sortArguments,
} from './filters.ts';
import { AS_HTML, DROPPING_TAGS, holdsMarkup, keepingTags } from './markup.ts';
import { Markup, printHtml, printKey, printText } from './print.ts';
import { renderingOf } from './settings.ts';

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
