export async function receive({ sqs }, QueueUrl, rest = {}) {
  const { Messages = [] } = await sqs.receiveMessage({
    QueueUrl,
    MaxNumberOfMessages: 10,
    MessageSystemAttributeNames: ['All'],
    ...rest,
  });
  return Messages;
}

/** Every visible body, sorted, since a standard queue keeps no order. */
export async function drain(aws, url) {
  const bodies = (await receive(aws, url, { VisibilityTimeout: 600 })).map(({ Body }) => Body);
  return bodies.length === 0 ? [] : [...bodies, ...(await drain(aws, url))].sort();
}
