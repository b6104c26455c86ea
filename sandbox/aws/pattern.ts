import type { Json } from '../template.ts';

/**
 * EventBridge's pattern language, which Lambda's filters share: exact values, `anything-but`,
 * `prefix`, `exists` and `$or`.
 */
export function matchesPattern(pattern: Json, value: Json): boolean {
  if (!Array.isArray(pattern)) return matchesFields(pattern, value);
  if (Array.isArray(value)) return value.some((member) => matchesPattern(pattern, member));
  return pattern.some((rule) => matchesRule(rule, value));
}

function matchesFields(pattern: Json, value: Json): boolean {
  return Object.entries<Json>(pattern).every(([key, child]) => {
    if (key === '$or') return child.some((branch: Json) => matchesPattern(branch, value));
    return matchesPattern(child, value?.[key]);
  });
}

const isObject = (value: Json): boolean => typeof value === 'object' && value !== null;

function matchesRule(rule: Json, value: Json): boolean {
  if (!isObject(rule)) return rule === value;
  if (typeof rule.prefix === 'string') {
    return typeof value === 'string' && value.startsWith(rule.prefix);
  }
  if (typeof rule.exists === 'boolean') {
    const isLeaf = value !== undefined && !isObject(value);
    return rule.exists === isLeaf;
  }
  const excluded = [rule['anything-but']].flat();
  if (excluded.some((one) => typeof one !== 'string')) {
    throw new Error(`The sandbox does not know the pattern ${JSON.stringify(rule)}`);
  }
  return value !== undefined && !excluded.includes(value);
}
