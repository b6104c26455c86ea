// The design that most teams would write: take an idempotency row, call SES, mark the row done.
// It is written with care: every request has a timeout, and a crash takes only the recipient whose
// turn it is.
import { DeleteItemCommand, DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { SESv2Client, SendEmailCommand } from '@aws-sdk/client-sesv2';
import type { Context, SQSBatchResponse, SQSEvent } from 'aws-lambda';

const within = (requestTimeout: number): object => ({
  requestHandler: { requestTimeout, throwOnRequestTimeout: true },
});
const dynamodb = new DynamoDBClient(within(2500));
const ses = new SESv2Client(within(8000));
const TableName = process.env.TABLE;

async function sendOnce(
  { email, data: { key } }: { email: string; data: { key: string } },
  context: Context,
): Promise<void> {
  const pk = { S: key };
  try {
    await dynamodb.send(
      new PutItemCommand({
        TableName,
        // The row lapses when this invocation must have ended, so that a dead worker does not block
        // its mail for ever.
        Item: { pk, busyUntil: { N: `${Date.now() + context.getRemainingTimeInMillis()}` } },
        ConditionExpression: 'attribute_not_exists(pk) OR busyUntil < :now',
        ExpressionAttributeValues: { ':now': { N: `${Date.now()}` } },
        ReturnValuesOnConditionCheckFailure: 'ALL_OLD',
      }),
    );
  } catch (error) {
    if ((error as { Item?: { done?: unknown } }).Item?.done) return;
    throw error;
  }
  try {
    const Simple = { Subject: { Data: key }, Body: { Text: { Data: 'Hello.' } } };
    await ses.send(
      new SendEmailCommand({
        FromEmailAddress: 'no-reply@example.com',
        Destination: { ToAddresses: [email] },
        Content: { Simple },
      }),
    );
  } catch (error) {
    await dynamodb.send(new DeleteItemCommand({ TableName, Key: { pk } }));
    throw error;
  }
  await dynamodb.send(new PutItemCommand({ TableName, Item: { pk, done: { BOOL: true } } }));
}

export async function handler({ Records }: SQSEvent, context: Context): Promise<SQSBatchResponse> {
  const failures = Records.map(async ({ body, messageId }) => {
    try {
      for (const to of JSON.parse(body).detail.to) {
        if (context.getRemainingTimeInMillis() < 10_000)
          throw new Error('The rest must wait for the next receive');
        await sendOnce(to, context);
      }
      return [];
    } catch {
      return [{ itemIdentifier: messageId }];
    }
  });
  return { batchItemFailures: (await Promise.all(failures)).flat() };
}
