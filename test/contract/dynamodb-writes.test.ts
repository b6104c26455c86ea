import { contract, refusal } from './contract.ts';
import { get, key, put, table } from './ledger-table.ts';

const clause = contract(['moto'], { table });
const a = key('a');
const ALL_OLD = { ReturnValuesOnConditionCheckFailure: 'ALL_OLD' };
const IF_NEW = { ConditionExpression: 'attribute_not_exists(pk)' };
const ifRev = (rev) => ({
  ConditionExpression: 'rev = :rev',
  ExpressionAttributeValues: { ':rev': rev },
  ...ALL_OLD,
});

const update = async (
  { documents, TableName },
  UpdateExpression,
  ExpressionAttributeValues,
  rest = {},
) =>
  (
    await documents.update({
      TableName,
      Key: a,
      UpdateExpression,
      ExpressionAttributeValues,
      ReturnValues: 'ALL_NEW',
      ...rest,
    })
  ).Attributes;

clause('a row comes back as it was written, and a put replaces all of it', async (aws) => {
  const row = {
    ...a,
    text: 'é😀',
    empty: '',
    at: 1803902400000.25,
    no: false,
    none: null,
    attempts: [{ n: 1, tags: {} }],
  };
  await put(aws, row);
  expect(await get(aws, a)).toEqual(row);
  await put(aws, { ...a, only: 1 });
  expect(await get(aws, a)).toEqual({ ...a, only: 1 });
  expect(await get(aws, key('b'))).toBeUndefined();
});

clause(
  'a put that fails its condition writes nothing, and shows the old row only if asked',
  async (aws) => {
    await put(aws, { ...a, rev: 'one' }, IF_NEW);
    const told = await refusal(put(aws, { ...a, rev: 'two' }, { ...IF_NEW, ...ALL_OLD }));
    const untold = await refusal(put(aws, { ...a, rev: 'two' }, IF_NEW));
    expect([told.name, untold.name]).toEqual([
      'ConditionalCheckFailedException',
      'ConditionalCheckFailedException',
    ]);
    expect(told.Item).toEqual({ pk: { S: 'a' }, sk: { S: 'row' }, rev: { S: 'one' } });
    expect(untold.Item).toBeUndefined();
    expect(await get(aws, a)).toEqual({ ...a, rev: 'one' });
  },
);

clause('a condition that fails for want of a row shows no row', async (aws) => {
  const error = await refusal(put(aws, a, ifRev('one')));
  expect([error.name, error.Item]).toEqual(['ConditionalCheckFailedException', undefined]);
});

clause(
  'of several swaps from one revision, one wins and the rest are shown the winner',
  async (aws) => {
    await put(aws, { ...a, rev: 'start' });
    const results = await Promise.allSettled(
      ['w', 'x', 'y', 'z'].map((rev) => put(aws, { ...a, rev }, ifRev('start'))),
    );
    const { rev } = await get(aws, a);
    expect(results.flatMap(({ reason }) => reason?.Item.rev.S ?? [])).toEqual([rev, rev, rev]);
  },
);

clause(
  'a row may be replaced from the second of its ttl, and never if it has none',
  async (aws) => {
    const at = (now) => ({
      ConditionExpression: 'attribute_not_exists(pk) OR #ttl <= :now',
      ExpressionAttributeNames: { '#ttl': 'ttl' },
      ExpressionAttributeValues: { ':now': now },
    });
    await put(aws, { ...a, ttl: 100 }, at(0));
    expect((await refusal(put(aws, a, at(99)))).name).toBe('ConditionalCheckFailedException');
    await put(aws, a, at(100));
    expect((await refusal(put(aws, a, at(101)))).name).toBe('ConditionalCheckFailedException');
  },
);

clause('an update creates its row, counts from a default, and keeps a first value', async (aws) => {
  const expression =
    'SET failures = if_not_exists(failures, :zero) + :one, trialAt = if_not_exists(trialAt, :now)';
  const count = (now) => update(aws, expression, { ':zero': 0, ':one': 1, ':now': now });
  expect(await count(10)).toEqual({ ...a, failures: 1, trialAt: 10 });
  expect(await count(20)).toEqual({ ...a, failures: 2, trialAt: 10 });
});

clause('an update sets and removes at once, and may remove what is not there', async (aws) => {
  await put(aws, { ...a, parked: true, kept: 1 });
  expect(await update(aws, 'SET v = :v REMOVE parked, absent', { ':v': 1 })).toEqual({
    ...a,
    kept: 1,
    v: 1,
  });
});

clause('fractions add in decimal', async (aws) => {
  await put(aws, { ...a, freeAt: 0.1 });
  expect((await update(aws, 'SET freeAt = freeAt + :turn', { ':turn': 0.2 })).freeAt).toBe(0.3);
});

clause('a sum keeps more digits than a double has', async (aws) => {
  await put(aws, { ...a, freeAt: 1803902400000 });
  const { Attributes } = await aws.dynamodb.updateItem({
    TableName: aws.TableName,
    Key: { pk: { S: 'a' }, sk: { S: 'row' } },
    UpdateExpression: 'SET freeAt = freeAt + :turn',
    ExpressionAttributeValues: { ':turn': { N: '71.42857142857143' } },
    ReturnValues: 'ALL_NEW',
  });
  expect(Attributes.freeAt).toEqual({ N: '1803902400071.42857142857143' });
});

clause('BETWEEN includes both ends, and an update that fails it shows the old row', async (aws) => {
  const when = { ConditionExpression: 'freeAt BETWEEN :stale AND :far', ...ALL_OLD };
  const book = () =>
    update(aws, 'SET freeAt = freeAt + :turn', { ':turn': 10, ':stale': 90, ':far': 100 }, when);
  expect((await refusal(book())).name).toBe('ConditionalCheckFailedException');
  expect(await get(aws, a)).toBeUndefined();
  await put(aws, { ...a, freeAt: 90 });
  expect([(await book()).freeAt, (await book()).freeAt]).toEqual([100, 110]);
  expect(await refusal(book())).toMatchObject({
    name: 'ConditionalCheckFailedException',
    Item: { freeAt: { N: '110' } },
  });
});

const invalid = (what, call, overruled) =>
  clause(
    `${what} is a validation error, and writes nothing`,
    async (aws) => {
      expect((await refusal(call(aws))).name).toBe('ValidationException');
      expect((await aws.documents.scan({ TableName: aws.TableName })).Items).toEqual([]);
    },
    overruled,
  );

invalid('a row without its sort key', (aws) => put(aws, { pk: 'a' }));
invalid('an empty key', (aws) => put(aws, key('')));
invalid('a partition key over 2,048 bytes', (aws) => put(aws, key('x'.repeat(2049))));
invalid('a sort key over 1,024 bytes', (aws) => put(aws, key('a', 'x'.repeat(1025))));
invalid('an empty index key', (aws) => put(aws, { ...a, userKey: '', seq: '1' }));
invalid('an update to an empty index key', (aws) =>
  update(aws, 'SET userKey = :key', { ':key': '' }),
);
invalid(
  'an index key of the wrong type',
  (aws) => put(aws, { ...a, dueKey: 'due', wakeAt: 'soon' }),
  {
    moto: 'it does not check the type of an index key',
  },
);
invalid('an index partition key over 2,048 bytes', (aws) =>
  put(aws, { ...a, userKey: 'x'.repeat(2049), seq: '1' }),
);
invalid('an index sort key over 1,024 bytes', (aws) =>
  put(aws, { ...a, userKey: 'ana', seq: 'x'.repeat(1025) }),
);
invalid('a row over 400 KB', (aws) => put(aws, { ...a, content: 'x'.repeat(400 * 1024) }));
invalid('a row over 400 KB only once it is encoded', (aws) =>
  put(aws, { ...a, content: '語'.repeat(140_000) }),
);
invalid('a reserved word as a name', (aws) => update(aws, 'SET ttl = :ttl', { ':ttl': 1 }));
invalid('a value that no expression uses', (aws) =>
  update(aws, 'SET v = :v', { ':v': 1, ':spare': 2 }),
);
invalid('a value that is not given', (aws) => update(aws, 'SET v = :v, w = :w', { ':v': 1 }));
invalid('an update of a key', (aws) => update(aws, 'SET sk = :sk', { ':sk': 'other' }));
invalid('setting and removing one attribute', (aws) =>
  update(aws, 'SET v = :v REMOVE v', { ':v': 1 }),
);
invalid('adding to an attribute that is not there', (aws) =>
  update(aws, 'SET freeAt = freeAt + :turn', { ':turn': 1 }),
);

clause('a table that does not exist is not found', async (aws) => {
  expect((await refusal(get({ ...aws, TableName: 'absent' }, a))).name).toBe(
    'ResourceNotFoundException',
  );
});
