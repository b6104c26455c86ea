import type { Json } from '../template.ts';

/** EventBridge's pattern language, which Lambda's filters share: exact values, `anything-but`, `prefix`, `exists` and `$or`. */
export function matchesPattern(pattern: Json, value: Json): boolean {
  if (!Array.isArray(pattern))
    return Object.entries<Json>(pattern).every(([key, child]) =>
      key === '$or'
        ? child.some((branch: Json) => matchesPattern(branch, value))
        : matchesPattern(child, value?.[key]),
    );
  if (Array.isArray(value)) return value.some((member) => matchesPattern(pattern, member));
  return pattern.some((rule) => {
    if (typeof rule !== 'object' || rule === null) return rule === value;
    if (typeof rule.prefix === 'string')
      return typeof value === 'string' && value.startsWith(rule.prefix);
    if (typeof rule.exists === 'boolean')
      return rule.exists === (value !== undefined && (typeof value !== 'object' || value === null));
    const excluded = [rule['anything-but']].flat();
    if (excluded.some((one) => typeof one !== 'string'))
      throw new Error(`The sandbox does not know the pattern ${JSON.stringify(rule)}`);
    return value !== undefined && !excluded.includes(value);
  });
}
