// What a filter's meaning owes to those that follow it. Liquid's filters do not look ahead.

import { type Context, type Filter, type Template, toValue, toValueSync, Value } from 'liquidjs';
import { renderingOf } from './settings.ts';

/** Each template, and each within it, but not those of a partial. */
export function* everyTemplateIn(templates: Template[]): Generator<Template> {
  for (const template of templates) {
    yield template;
    if (template.children) yield* everyTemplateIn(toValueSync(template.children(false, true)));
  }
}

/** A chain is a value with its filters, as in an output, an `assign` or an `if`. */
export const chainsOf = (template: Template): Value[] =>
  [...(template.arguments?.() ?? [])].filter((argument) => argument instanceof Value);

/** The arguments of each filter whose chain ends in `raw`. A running filter has only these. */
const beforeRaw = new WeakSet<Filter['args']>();

export const isBeforeRaw = ({ args }: Pick<Filter, 'args'>): boolean => beforeRaw.has(args);

/** To be called once, on templates that have just been parsed. */
export function linkChains(templates: Template[]): void {
  for (const template of everyTemplateIn(templates)) {
    for (const chain of chainsOf(template)) {
      const endsInRaw = chain.filters.at(-1)?.raw;
      if (endsInRaw) for (const { args } of chain.filters) beforeRaw.add(args);
      chain.value = (context, mayBeMissing) => evaluate(chain, context, mayBeMissing);
    }
  }
}

export class IsNull extends Error {}

/** These are there to deal with null. Most others would turn it into nothing. */
export const FILTERS_FOR_NULL = ['default', 'json', 'size'];

export const isNil = (value: unknown): boolean => (toValue(value) ?? null) === null;

const isMissing = (error: unknown): boolean =>
  error instanceof IsNull || (error as Error).name === 'UndefinedVariableError';

/**
 * Liquid lets a missing value reach `default` only if that is the first filter. Here it passes by
 * any others, and so does the result of a filter whose argument is missing.
 */
function* evaluate(
  { initial, filters }: Value,
  context: Context,
  mayBeMissing = false,
): Generator<unknown, unknown, unknown> {
  const lastDefault = filters.findLastIndex(({ name }) => name === 'default');
  // Where null is refused, an `assign` keeps it, since a `default` may come when it is printed.
  const keepsNull = mayBeMissing && renderingOf(context).refusesNull;

  let value: unknown = yield initial.evaluate(context, mayBeMissing || lastDefault >= 0);
  for (const [place, filter] of filters.entries()) {
    const hasLaterDefault = place < lastDefault;
    const passesBy = hasLaterDefault
      ? filter.name !== 'default'
      : keepsNull && !FILTERS_FOR_NULL.includes(filter.name);
    if (passesBy && isNil(value)) continue;
    try {
      value = yield filter.render(value, context);
    } catch (error) {
      if (!hasLaterDefault || !isMissing(error)) throw error;
      // A `default` that is itself missing changes nothing.
      if (filter.name !== 'default') value = null;
    }
  }
  return value;
}
