import { contract, refusal } from './contract.ts';
import { drain, receive } from './messages.ts';

const MIB = 1024 * 1024;
const clause = contract(['moto', 'fauxqs'], {
  queues: {
    plain: { VisibilityTimeout: 600, MaximumMessageSize: MIB },
    dead: {},
    brief: { VisibilityTimeout: 1, deadLetters: 'dead', maxReceiveCount: 2 },
  },
});

const send = ({ sqs, urls }, MessageBody, queue = 'plain') =>
  sqs.sendMessage({ QueueUrl: urls[queue], MessageBody });
const sendBatch = ({ sqs, urls }, Entries) =>
  sqs.sendMessageBatch({ QueueUrl: urls.plain, Entries });
const entries = (bodies) => bodies.map((MessageBody, index) => ({ Id: `${index}`, MessageBody }));
const hide = ({ sqs }, QueueUrl, { ReceiptHandle }, VisibilityTimeout) =>
  sqs.changeMessageVisibility({ QueueUrl, ReceiptHandle, VisibilityTimeout });

// fauxqs puts the query protocol's prefix on more codes than the SDK knows to take it from.
const codeOf = async (call) => (await refusal(call)).name.replace('AWS.SimpleQueueService.', '');

async function sendAndReceive(aws, queue, rest) {
  await send(aws, 'one', queue);
  return (await receive(aws, aws.urls[queue], rest))[0];
}

/** Uses up both of a message's receives, and gives it as it was first seen. */
async function exhaust(aws) {
  const first = await sendAndReceive(aws, 'brief', { VisibilityTimeout: 600 });
  await hide(aws, aws.urls.brief, first, 0);
  await aws.pass(0.05);
  const [second] = await receive(aws, aws.urls.brief, { VisibilityTimeout: 600 });
  expect(await receive(aws, aws.urls.dead)).toEqual([]);
  await hide(aws, aws.urls.brief, second, 0);
  await aws.pass(0.05);
  expect(await receive(aws, aws.urls.brief)).toEqual([]);
  return first;
}

// The SDK checks each body against the MD5 in the reply, so these clauses cover that too.
clause('a message arrives as it was sent, to the edges of the allowed characters', async (aws) => {
  const Body = '{"a":"<&>"}\t\n\r \uD7FF\uE000\uFFFD';
  const { MessageId } = await send(aws, Body);
  expect(await receive(aws, aws.urls.plain)).toMatchObject([
    { MessageId, Body, Attributes: { ApproximateReceiveCount: '1' } },
  ]);
});

clause(
  'a message may hold characters beyond U+FFFF',
  async (aws) => {
    await send(aws, '\u{10000}😀\u{10FFFF}');
    expect(await drain(aws, aws.urls.plain)).toEqual(['\u{10000}😀\u{10FFFF}']);
  },
  { fauxqs: 'it refuses U+10000 to U+10FFFF' },
);

clause(
  'a forbidden character is refused',
  async (aws) => {
    for (const character of ['\u0000', '\u001F', '\uFFFE', '\uFFFF'])
      expect(await codeOf(send(aws, `a${character}`))).toBe('InvalidMessageContents');
    expect(await drain(aws, aws.urls.plain)).toEqual([]);
  },
  { moto: 'it accepts any character' },
);

clause(
  'an empty message is refused',
  async (aws) => {
    expect((await refusal(send(aws, ''))).$metadata.httpStatusCode).toBe(400);
  },
  { moto: 'it accepts an empty body' },
);

clause('a message may have 1 MiB and no more', async (aws) => {
  await send(aws, 'x'.repeat(MIB));
  expect(await codeOf(send(aws, 'x'.repeat(MIB + 1)))).toBe('InvalidParameterValue');
});

clause(
  'size is counted in bytes',
  async (aws) => {
    expect(await codeOf(send(aws, 'é'.repeat(MIB / 2 + 1)))).toBe('InvalidParameterValue');
  },
  { moto: 'it counts characters' },
);

clause('a queue that does not exist is named as such', async ({ sqs, urls }) => {
  expect(await codeOf(sqs.sendMessage({ QueueUrl: `${urls.plain}x`, MessageBody: 'one' }))).toBe(
    'QueueDoesNotExist',
  );
});

clause('a batch of ten is answered entry by entry', async (aws) => {
  const { Successful, Failed = [] } = await sendBatch(aws, entries([...'abcdefghij']));
  expect([Successful.map(({ Id }) => Id).sort(), Failed]).toEqual([[...'0123456789'], []]);
  expect(await drain(aws, aws.urls.plain)).toEqual([...'abcdefghij']);
});

clause(
  'a forbidden character fails only its own entry of a batch',
  async (aws) => {
    const reply = await sendBatch(aws, entries(['good', 'bad\uFFFF']));
    expect(reply).toMatchObject({
      Successful: [{ Id: '0' }],
      Failed: [{ Id: '1', Code: 'InvalidMessageContents', SenderFault: true }],
    });
    expect(await drain(aws, aws.urls.plain)).toEqual(['good']);
  },
  { moto: 'it accepts any character' },
);

const refusedWhole = (what, name, batch, overruled) =>
  clause(
    `a batch ${what} is refused whole`,
    async (aws) => {
      expect(await codeOf(sendBatch(aws, batch))).toBe(name);
      expect(await drain(aws, aws.urls.plain)).toEqual([]);
    },
    overruled,
  );

refusedWhole('of none', 'EmptyBatchRequest', []);
refusedWhole('of eleven', 'TooManyEntriesInBatchRequest', entries([...'abcdefghijk']));
refusedWhole('with one id twice', 'BatchEntryIdsNotDistinct', [
  ...entries(['a']),
  ...entries(['b']),
]);
refusedWhole('with a # in an id', 'InvalidBatchEntryId', [{ Id: 'a#1', MessageBody: 'a' }]);
refusedWhole(
  'over 1 MiB in all',
  'BatchRequestTooLong',
  entries(['x'.repeat(MIB / 2), 'x'.repeat(MIB / 2 + 1)]),
);

clause('a receive takes at most ten', async (aws) => {
  expect(await codeOf(receive(aws, aws.urls.plain, { MaxNumberOfMessages: 11 }))).toBe(
    'InvalidParameterValue',
  );
});

clause('a received message is hidden', async (aws) => {
  expect(await sendAndReceive(aws, 'plain')).toMatchObject({ Body: 'one' });
  expect(await receive(aws, aws.urls.plain)).toEqual([]);
});

clause(
  "after the queue's timeout a message returns, counted and with a new handle, unless it was deleted",
  async (aws) => {
    const deleted = await sendAndReceive(aws, 'brief');
    await aws.sqs.deleteMessage({ QueueUrl: aws.urls.brief, ReceiptHandle: deleted.ReceiptHandle });
    const { MessageId, ReceiptHandle } = await sendAndReceive(aws, 'brief');
    await aws.pass(1.2);
    const again = await receive(aws, aws.urls.brief);
    expect(again).toMatchObject([{ MessageId, Attributes: { ApproximateReceiveCount: '2' } }]);
    expect(again[0].ReceiptHandle).not.toBe(ReceiptHandle);
  },
);

clause('a change of visibility can lengthen the wait or shorten it', async (aws) => {
  await hide(aws, aws.urls.brief, await sendAndReceive(aws, 'brief'), 600);
  await hide(aws, aws.urls.plain, await sendAndReceive(aws, 'plain'), 1);
  await aws.pass(1.2);
  expect([await drain(aws, aws.urls.brief), await drain(aws, aws.urls.plain)]).toEqual([
    [],
    ['one'],
  ]);
});

clause(
  'a message cannot be hidden beyond 12 hours from its receive',
  async (aws) => {
    const message = await sendAndReceive(aws, 'plain');
    await hide(aws, aws.urls.plain, message, 43_000);
    await aws.pass(1.2);
    expect(await codeOf(hide(aws, aws.urls.plain, message, 43_200))).toBe('InvalidParameterValue');
  },
  { fauxqs: 'it counts the 12 hours from the change' },
);

clause(
  'a made-up handle hides nothing',
  async (aws) => {
    expect(await codeOf(hide(aws, aws.urls.plain, { ReceiptHandle: 'made-up' }, 1))).toBe(
      'ReceiptHandleIsInvalid',
    );
  },
  { fauxqs: 'it answers MessageNotInflight' },
);

clause(
  'a message that is visible again cannot be hidden',
  async (aws) => {
    const message = await sendAndReceive(aws, 'brief');
    await aws.pass(1.2);
    expect(await codeOf(hide(aws, aws.urls.brief, message, 600))).toBe('MessageNotInflight');
  },
  {
    moto: 'it never answers MessageNotInflight',
    fauxqs: 'it takes a handle until the next receive',
  },
);

clause(
  'a message moves to the dead-letter queue in place of one receive too many, with its id',
  async (aws) => {
    const { MessageId } = await exhaust(aws);
    expect(await receive(aws, aws.urls.dead)).toMatchObject([{ MessageId, Body: 'one' }]);
  },
);

clause('a dead letter keeps the time at which it was first sent', async (aws) => {
  const { SentTimestamp } = (await exhaust(aws)).Attributes;
  expect(await receive(aws, aws.urls.dead)).toMatchObject([{ Attributes: { SentTimestamp } }]);
});

clause('receives are counted across queues', async (aws) => {
  await exhaust(aws);
  const [{ Attributes }] = await receive(aws, aws.urls.dead);
  // AWS does not say whether the receive that moved it counts.
  expect(['3', '4']).toContain(Attributes.ApproximateReceiveCount);
});

clause('depth counts waiting messages apart from those in flight', async (aws) => {
  await sendBatch(aws, entries([...'abc']));
  await receive(aws, aws.urls.plain, { MaxNumberOfMessages: 1 });
  const read = async (name) =>
    (await aws.sqs.getQueueAttributes({ QueueUrl: aws.urls.plain, AttributeNames: [name] }))
      .Attributes;
  expect(await read('ApproximateNumberOfMessages')).toEqual({ ApproximateNumberOfMessages: '2' });
  expect(await read('ApproximateNumberOfMessagesNotVisible')).toEqual({
    ApproximateNumberOfMessagesNotVisible: '1',
  });
});
