import { contract, refusal } from './contract.ts';
import { key, put, table, transact } from './ledger-table.ts';

const clause = contract(['moto'], { table });
const [a, b] = [key('a'), key('b')];
const IF_NEW = { ConditionExpression: 'attribute_not_exists(pk)' };
const changes = async (aws) =>
  (await aws.streamRecords()).map(
    ({ eventName, dynamodb }) => `${eventName} ${dynamodb.Keys.pk.S}`,
  );

clause("a row's changes come in order, each with its keys and new image alone", async (aws) => {
  const { documents, TableName } = aws;
  await put(aws, { ...a, stage: 'ready' });
  await documents.update({
    TableName,
    Key: a,
    UpdateExpression: 'SET stage = :sent',
    ExpressionAttributeValues: { ':sent': 'sent' },
  });
  const Keys = { pk: { S: 'a' }, sk: { S: 'row' } };
  const records = await aws.streamRecords();
  expect(
    records.map(({ eventName, dynamodb }) => [
      eventName,
      dynamodb.Keys,
      dynamodb.NewImage,
      dynamodb.OldImage,
    ]),
  ).toEqual([
    ['INSERT', Keys, { ...Keys, stage: { S: 'ready' } }, undefined],
    ['MODIFY', Keys, { ...Keys, stage: { S: 'sent' } }, undefined],
  ]);
});

clause('a delete makes a record that has no image', async (aws) => {
  await put(aws, a);
  await aws.documents.delete({ TableName: aws.TableName, Key: a });
  const [, { eventName, dynamodb }] = await aws.streamRecords();
  // moto gives an empty image in place of none, which no filter can tell apart.
  expect([eventName, { ...dynamodb.NewImage, ...dynamodb.OldImage }]).toEqual(['REMOVE', {}]);
});

clause('a transaction makes a record for each row', async (aws) => {
  await transact(aws, [{ Put: { Item: a } }, { Put: { Item: b } }]);
  expect((await changes(aws)).sort()).toEqual(['INSERT a', 'INSERT b']);
});

clause(
  'a write that fails its condition makes no record, nor does a cancelled transaction',
  async (aws) => {
    await put(aws, a);
    await refusal(put(aws, { ...a, n: 1 }, IF_NEW));
    await refusal(transact(aws, [{ Put: { Item: b } }, { Put: { Item: a, ...IF_NEW } }]));
    expect(await changes(aws)).toEqual(['INSERT a']);
  },
);

clause(
  'a write that changes nothing makes no record, in whatever order its attributes come',
  async (aws) => {
    await put(aws, { ...a, x: 1, map: { y: 2, z: 3 } });
    await put(aws, { map: { z: 3, y: 2 }, x: 1, ...a });
    expect(await changes(aws)).toEqual(['INSERT a']);
  },
  { moto: 'it records every write' },
);
