import { MIMEType } from 'node:util';

/** SES's limit. */
const LONGEST = 78;

const UNKNOWN = 'application/octet-stream';

/**
 * A stored file's Content-Type, made safe for a header. It keeps its parameters: without
 * `method=REQUEST`, an invitation is only a file.
 */
export function contentTypeOf(stored = ''): string {
  let type: MIMEType;
  try {
    type = new MIMEType(stored);
  } catch {
    return UNKNOWN;
  }
  if (type.essence.length > LONGEST) return UNKNOWN;

  // If they do not all fit, `method` matters most.
  const isMethod = ([name]: [string, string]): number => Number(name === 'method');
  const parameters = [...type.params].sort((a, b) => isMethod(b) - isMethod(a));
  let header = type.essence;
  for (const [name, value] of parameters) {
    // The attachment has a name of its own, and a value that needs quotes could hide anything.
    if (name === 'name' || !/^[\w.+-]+$/.test(value)) continue;
    const longer = `${header}; ${name}=${value}`;
    if (longer.length <= LONGEST) header = longer;
  }
  return header;
}
