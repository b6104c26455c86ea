// Renders one Liquid template. The engines here are stricter than Liquid's own: a missing variable,
// or a value that would print as nonsense, is a fault.

import {
  Context,
  type FilterImplOptions,
  Liquid,
  LiquidError,
  type Template,
  toValue,
} from 'liquidjs';

import { parseInstant } from '../../base/time.ts';
import { valueAt } from '../events/mapping.ts';

/** Where the output goes decides how a value is printed. The strict ones refuse null. */
type Medium = 'text' | 'html' | 'key' | 'strictText' | 'strictHtml';

export type Rendered = { text: string; fault?: undefined } | { fault: TemplateFault };

export interface TemplateFault {
  /** Never holds a value from the data. */
  cause: string;
  missing?: string;
  line: number;
}

/** Text that is already HTML. */
export class Markup {
  readonly html: string;
  constructor(html: string) {
    this.html = html;
  }
  toString(): string {
    return this.html;
  }
}

class Unprintable extends Error {}
class IsNull extends Error {}

function print(input: unknown): string {
  const value: unknown = toValue(input);
  if (value === null || value === undefined) return '';
  if (Array.isArray(value)) return value.map(print).join('');
  if (typeof value === 'object' && !(value instanceof Markup)) {
    throw new Unprintable('is an object, which cannot be printed');
  }
  if (isUnsafeNumber(value)) {
    throw new Unprintable(
      'is not a number that can be printed exactly; send large numbers as strings',
    );
  }
  return String(value);
}

/** Too large to be exact, or NaN. */
export const isUnsafeNumber = (value: unknown): boolean =>
  typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

export function printHtml(value: unknown): string {
  if (value instanceof Markup) return value.html;
  return print(value).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}

function printKey(value: unknown): string {
  if (Array.isArray(value) || print(value).trim() === '') {
    throw new Unprintable('is empty or a list, which would merge different notifications');
  }
  return print(value);
}

/**
 * A calendar day, or a time with no offset, is floating: it belongs to no zone. Shifting it into
 * the user's could print the day before.
 */
function readDate(value: unknown): { time: number; floating?: boolean } {
  const text = String(value).trim();
  if (text === 'now' || text === 'today') return { time: Date.now() };
  // From 2001 to 2286, a time has ten digits in seconds and thirteen in milliseconds.
  if (/^\d{10}(\.\d+)?$/.test(text)) return { time: Number(text) * 1000 };
  if (/^\d{13}$/.test(text)) return { time: Number(text) };
  const instant = parseInstant(text);
  if (instant !== undefined) return { time: instant };
  const asIfUtc = parseInstant(`${text}Z`) ?? parseInstant(`${text}T00:00Z`);
  if (asIfUtc !== undefined) return { time: asIfUtc, floating: true };
  throw new Unprintable(
    'is not a date in ISO 8601 (2027-03-04, 2027-03-04T09:00:00Z) or an epoch time',
  );
}

type FilterHandler = Exclude<FilterImplOptions, { raw: boolean }>;

/** The first two print without escaping, and the rest read files. */
const REFUSED_TAGS = ['echo', 'cycle', 'include', 'render', 'layout', 'block'];

/** These would read a date without `readDate`. */
const REFUSED_FILTERS = [
  'date_to_string',
  'date_to_long_string',
  'date_to_rfc822',
  'date_to_xmlschema',
];

function createEngine(outputEscape: (value: unknown) => string): Liquid {
  const engine = new Liquid({
    outputEscape,
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    locale: 'en-US',
    memoryLimit: 5_000_000,
    renderLimit: 3000,
  });
  for (const tag of REFUSED_TAGS) delete engine.tags[tag];
  for (const filter of REFUSED_FILTERS) delete engine.filters[filter];

  const builtInDate = engine.filters.date as FilterHandler;
  engine.registerFilter('date', function (value, format, zone) {
    if (value === null || value === undefined || value === '') return '';
    const { time, floating } = readDate(value);
    return builtInDate.call(this, new Date(time), format, floating ? 0 : zone);
  });
  return engine;
}

/** The filters that make HTML give `Markup`, so that it is not escaped again when printed. */
function createHtmlEngine(outputEscape: (value: unknown) => string): Liquid {
  const engine = createEngine(outputEscape);
  engine.registerFilter('escape', (value) => new Markup(printHtml(value)));
  engine.registerFilter(
    'newline_to_br',
    (value) => new Markup(printHtml(value).replace(/\r?\n/g, '<br>\n')),
  );
  return engine;
}

function notNull<T>(value: T): T {
  if (value === null) throw new IsNull();
  return value;
}

/** These are there to deal with null. */
const FILTERS_FOR_NULL = ['default', 'json', 'size'];

/** Most filters turn null into nothing, so it must be refused on its way into them. */
function refusingNull(engine: Liquid): Liquid {
  for (const [name, filter] of Object.entries(engine.filters)) {
    if (FILTERS_FOR_NULL.includes(name)) continue;
    const { handler, raw } =
      typeof filter === 'function' ? { handler: filter, raw: false } : filter;
    const checked: FilterHandler = function (value, ...rest) {
      return handler.call(this, notNull(value), ...rest.map(notNull));
    };
    engine.registerFilter(name, { handler: checked, raw });
  }
  return engine;
}

const ENGINES: Record<Medium, Liquid> = {
  text: createEngine(print),
  html: createHtmlEngine(printHtml),
  key: createEngine(printKey),
  strictText: refusingNull(createEngine((value) => print(notNull(value)))),
  strictHtml: refusingNull(createHtmlEngine((value) => printHtml(notNull(value)))),
};

const parsedTemplates = new Map<string, Template[]>();

export function render(
  medium: Medium,
  source: string,
  scope: object,
  timeZone: string,
  locale = 'en-US',
): Rendered {
  const engine = ENGINES[medium];
  try {
    const cacheKey = medium + source;
    const template = parsedTemplates.get(cacheKey) ?? engine.parse(source);
    parsedTemplates.set(cacheKey, template);
    const options = { ...engine.options, timezoneOffset: timeZone, locale };
    const context = new Context(scope, options, { sync: true }, { liquid: engine });
    return { text: engine.renderSync(template, context) };
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    return { fault: faultOf(error, scope) };
  }
}

/** Every variable that a template reads from its scope, in whichever branch. */
export const variablesIn = (source: string): string[] =>
  ENGINES.html.globalFullVariablesSync(source, { partials: false });

function faultOf(error: LiquidError, scope: object): TemplateFault {
  const [line = 1] = error.token.getPosition();
  const message = error.message.replace(/, line:\d+, col:\d+$/, '');
  const written = error.token.getText().slice(0, 80);
  if (error.name === 'UndefinedVariableError') {
    // For prices[data.sku], the error's path has the value of data.sku in it. A fault must hold no
    // data, so there it quotes the template.
    const path = message.replace('undefined variable: ', '');
    const missing = written.includes('[') ? written : path;
    return { line, missing, cause: `uses ${missing}, which is missing` };
  }
  if (error.originalError instanceof IsNull) {
    const used = error.token.getText().match(/[a-z_][\w.]*/gi) ?? [];
    const missing = used.find((path) => valueAt(scope, path) === null) ?? written;
    return { line, missing, cause: `uses ${missing}, which is null` };
  }
  if (error.originalError instanceof Unprintable) {
    return { line, cause: `prints ${written}, which ${message}` };
  }
  const refused = REFUSED_TAGS.find((tag) => message.includes(`tag "${tag}" not found`));
  if (refused) return { line, cause: `uses the tag ${refused}, which Postroom does not allow` };
  if (error.name !== 'RenderError') return { line, cause: `is not valid Liquid: ${message}` };
  if (message.includes('limit exceeded')) return { line, cause: 'makes too much output' };
  return { line, cause: `cannot evaluate ${written}` };
}
