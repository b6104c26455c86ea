export const sleep = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Like `Promise.all`, but nothing is still running when it throws: Lambda would freeze that work and resume it later. */
export async function together<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

export const chunks = <T>(items: T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

/** Makes one call of `run` for all that ask at the same moment, as a batch's messages do. `run` answers in their order. */
export function batchCalls<Ask, Answer>(
  run: (asks: Ask[]) => Promise<Answer[]>,
): (ask: Ask) => Promise<Answer | undefined> {
  const asks: Ask[] = [];
  let answers: Promise<Answer[]>;
  return async (ask) => {
    const index = asks.push(ask) - 1;
    if (index === 0)
      answers = new Promise((resolve) => process.nextTick(resolve)).then(() => run(asks.splice(0)));
    return (await answers)[index];
  };
}
