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
  if (typeof value === 'object' && !(value instanceof Markup))
    throw new Unprintable('is an object, which cannot be printed');
  if (isUnsafeNumber(value))
    throw new Unprintable(
      'is not a number that can be printed exactly; send large numbers as strings',
    );
  return String(value);
}

export const isUnsafeNumber = (value: unknown): boolean =>
  typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

export const printHtml = (value: unknown): string =>
  value instanceof Markup
    ? value.html
    : print(value).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);

function printKey(value: unknown): string {
  if (Array.isArray(value) || print(value).trim() === '')
    throw new Unprintable('is empty or a list, which would merge different notifications');
  return print(value);
}

/** A calendar day or a wall-clock time is floating: it belongs to no zone, and shifting it could print the day before. */
function readDate(value: unknown): { time: number; floating?: boolean } {
  const text = String(value).trim();
  if (text === 'now' || text === 'today') return { time: Date.now() };
  // From 2001 to 2286, a time has ten digits in seconds and thirteen in milliseconds.
  if (/^\d{10}(\.\d+)?$/.test(text)) return { time: Number(text) * 1000 };
  if (/^\d{13}$/.test(text)) return { time: Number(text) };
  const instant = parseInstant(text);
  const time = instant ?? parseInstant(`${text}Z`) ?? parseInstant(`${text}T00:00Z`);
  if (time === undefined)
    throw new Unprintable(
      'is not a date in ISO 8601 (2027-03-04, 2027-03-04T09:00:00Z) or an epoch time',
    );
  return { time, floating: instant === undefined };
}

type FilterHandler = Exclude<FilterImplOptions, { raw: boolean }>;

/** The first two print without escaping, and the rest read files. */
const REFUSED_TAGS = ['echo', 'cycle', 'include', 'render', 'layout', 'block'];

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

  const date = engine.filters.date as FilterHandler;
  engine.registerFilter('date', function (value, format, zone) {
    if (value === null || value === undefined || value === '') return '';
    const { time, floating } = readDate(value);
    return date.call(this, new Date(time), format, floating ? 0 : zone);
  });
  for (const name of [
    'date_to_string',
    'date_to_long_string',
    'date_to_rfc822',
    'date_to_xmlschema',
  ])
    delete engine.filters[name];
  return engine;
}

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

/** Most filters turn null into nothing, so it is refused on its way into any but those that are there to deal with it. */
function refusingNull(engine: Liquid): Liquid {
  for (const [name, filter] of Object.entries(engine.filters)) {
    if (['default', 'json', 'size'].includes(name)) continue;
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
    const template = parsedTemplates.get(medium + source) ?? engine.parse(source);
    parsedTemplates.set(medium + source, template);
    const context = new Context(
      scope,
      { ...engine.options, timezoneOffset: timeZone, locale },
      { sync: true },
      { liquid: engine },
    );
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
    // The error's own path could hold data, as in prices[data.sku]; then the template's words stand in.
    const path = message.replace('undefined variable: ', '');
    const missing = written.includes('[') ? written : path;
    return { line, missing, cause: `uses ${missing}, which is missing` };
  }
  if (error.originalError instanceof IsNull) {
    const used = error.token.getText().match(/[a-z_][\w.]*/gi) ?? [];
    const missing = used.find((path) => valueAt(scope, path) === null) ?? written;
    return { line, missing, cause: `uses ${missing}, which is null` };
  }
  if (error.originalError instanceof Unprintable)
    return { line, cause: `prints ${written}, which ${message}` };
  const refused = REFUSED_TAGS.find((tag) => message.includes(`tag "${tag}" not found`));
  if (refused) return { line, cause: `uses the tag ${refused}, which Postroom does not allow` };
  if (error.name !== 'RenderError') return { line, cause: `is not valid Liquid: ${message}` };
  return {
    line,
    cause: /limit exceeded/.test(message) ? 'makes too much output' : `cannot evaluate ${written}`,
  };
}
