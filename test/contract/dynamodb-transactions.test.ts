import { contract, refusal } from './contract.ts';
import { get, key, put, table, transact } from './ledger-table.ts';

const clause = contract(['moto'], { table });
const [a, b, c] = [key('a'), key('b'), key('c')];
const IF_NEW = { ConditionExpression: 'attribute_not_exists(pk)' };
const count = (Key) => ({
  Update: { Key, UpdateExpression: 'SET n = n + :one', ExpressionAttributeValues: { ':one': 1 } },
});
const puts = (length, rest = {}) =>
  Array.from({ length }, (_, n) => ({ Put: { Item: { ...key(`row${n}`), ...rest } } }));
const rowsOf = async ({ documents, TableName }, IndexName) =>
  (await documents.scan({ TableName, IndexName })).Items;

clause('a transaction writes every step, and a check changes nothing', async (aws) => {
  const checked = key('checked');
  for (const row of [{ ...b, n: 1 }, c, checked]) await put(aws, row);
  await transact(aws, [
    { Put: { Item: a, ...IF_NEW } },
    count(b),
    { Delete: { Key: c } },
    { ConditionCheck: { Key: checked, ConditionExpression: 'attribute_exists(pk)' } },
  ]);
  expect(await Promise.all([a, b, c, checked].map((one) => get(aws, one)))).toEqual([
    a,
    { ...b, n: 2 },
    undefined,
    checked,
  ]);
});

clause(
  'a cancelled transaction gives a reason for each step, in order, with the old row where asked',
  async (aws) => {
    await put(aws, { ...a, rev: 'one' });
    await put(aws, c);
    const error = await refusal(
      transact(aws, [
        { Put: { Item: a, ...IF_NEW, ReturnValuesOnConditionCheckFailure: 'ALL_OLD' } },
        { Put: { Item: b } },
        { Put: { Item: c, ...IF_NEW } },
      ]),
    );
    expect(error.name).toBe('TransactionCanceledException');
    expect(error.CancellationReasons.map(({ Code, Item }) => [Code, Item])).toEqual([
      ['ConditionalCheckFailed', { pk: { S: 'a' }, sk: { S: 'row' }, rev: { S: 'one' } }],
      ['None', undefined],
      ['ConditionalCheckFailed', undefined],
    ]);
  },
);

clause(
  'a last step that fails undoes those before it, in the table and its indexes',
  async (aws) => {
    const before = { ...b, tally: { n: 1 } };
    await put(aws, before);
    await put(aws, c);
    const steps = [
      { Put: { Item: { ...a, dueKey: 'due', wakeAt: 1 } } },
      {
        Update: {
          Key: b,
          UpdateExpression: 'SET tally.n = :two',
          ExpressionAttributeValues: { ':two': 2 },
        },
      },
      { Put: { Item: c, ...IF_NEW } },
    ];
    expect((await refusal(transact(aws, steps))).name).toBe('TransactionCanceledException');
    expect([await get(aws, a), await get(aws, b), await rowsOf(aws, 'due')]).toEqual([
      undefined,
      before,
      [],
    ]);
  },
);

clause('a last step with an empty index key leaves the first unwritten', async (aws) => {
  const error = await refusal(
    transact(aws, [{ Put: { Item: a } }, { Put: { Item: { ...b, userKey: '', seq: '1' } } }]),
  );
  // The API reference allows either.
  expect(['ValidationException', 'TransactionCanceledException']).toContain(error.name);
  expect(await rowsOf(aws)).toEqual([]);
});

clause(
  'an update that its row cannot take cancels the transaction with a ValidationError',
  async (aws) => {
    await put(aws, b);
    const error = await refusal(transact(aws, [{ Put: { Item: a } }, count(b)]));
    expect(error).toMatchObject({
      name: 'TransactionCanceledException',
      CancellationReasons: [{ Code: 'None' }, { Code: 'ValidationError' }],
    });
    expect(await rowsOf(aws)).toEqual([b]);
  },
  { moto: 'it answers ValidationException, with no reasons' },
);

clause('two steps on one row are refused', async (aws) => {
  expect(
    (await refusal(transact(aws, [{ Put: { Item: a } }, { Put: { Item: { ...a, n: 1 } } }]))).name,
  ).toBe('ValidationException');
  expect(await rowsOf(aws)).toEqual([]);
});

clause('a transaction takes 100 steps and no more', async (aws) => {
  expect((await refusal(transact(aws, puts(101)))).name).toBe('ValidationException');
  await transact(aws, puts(100));
  expect(await rowsOf(aws)).toHaveLength(100);
});

clause(
  'a transaction over 4 MB is refused',
  async (aws) => {
    expect((await refusal(transact(aws, puts(11, { content: 'x'.repeat(390_000) })))).name).toBe(
      'ValidationException',
    );
    expect(await rowsOf(aws)).toEqual([]);
  },
  { moto: 'it has no limit on the size of a transaction' },
);

clause(
  'a transaction sent again with its token succeeds and writes once',
  async (aws) => {
    await put(aws, { ...b, n: 0 });
    const send = () =>
      transact(aws, [{ Put: { Item: a, ...IF_NEW } }, count(b)], { ClientRequestToken: 'token' });
    await send();
    await send();
    expect(await get(aws, b)).toEqual({ ...b, n: 1 });
  },
  { moto: 'it ignores ClientRequestToken' },
);

clause(
  'a token may not be used again for other steps',
  async (aws) => {
    const send = (Item) => transact(aws, [{ Put: { Item } }], { ClientRequestToken: 'token' });
    await send(a);
    expect((await refusal(send(b))).name).toBe('IdempotentParameterMismatchException');
    expect(await rowsOf(aws)).toEqual([a]);
  },
  { moto: 'it ignores ClientRequestToken' },
);
