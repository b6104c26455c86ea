import { objectIn } from '../base/problem.ts';

/** The named strings of a secret that is a JSON object. The error quotes none of the secret. */
export function secretFields<Name extends string>(
  secret: string,
  ...names: Name[]
): Record<Name, string> {
  const fields = objectIn(secret);
  if (names.every((name) => typeof fields[name] === 'string' && fields[name])) {
    return fields as Record<Name, string>;
  }
  throw Object.assign(new Error(`The secret must be a JSON object with ${names.join(', ')}`), {
    name: 'MalformedSecret',
  });
}
