/** Users choose their own locales and zones, so there is no end to what could be asked for. */
const MOST_REMEMBERED = 500;

/** For what is slow to make, such as one of `Intl`'s formats. Its arguments must fit in JSON. */
export function remembered<Inputs extends unknown[], Result>(
  make: (...inputs: Inputs) => Result,
): (...inputs: Inputs) => Result {
  const results = new Map<string, Result>();
  return (...inputs) => {
    const key = JSON.stringify(inputs);
    if (!results.has(key)) {
      if (results.size >= MOST_REMEMBERED) results.clear();
      results.set(key, make(...inputs));
    }
    return results.get(key) as Result;
  };
}
