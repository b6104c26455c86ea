import { once } from 'node:events';
import { createServer } from 'node:http';
import { jest } from '@jest/globals';

test('a connection to SES is used again at once, and not after a quiet spell', async () => {
  const server = createServer((request, response) =>
    request.resume().on('end', () => response.end('{"MessageId":"m"}')),
  );
  let connections = 0;
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${server.address().port}`;
  const { open } = await import('../../channels/email/ses/send.ts');
  const call = await open({ configurationSet: 'c' }).prepare({
    from: 'a@example.com',
    to: 'b@example.com',
    parts: { subject: 's', text: 't' },
    attachments: [],
  });

  const seen = [];
  const began = Date.now();
  for (const seconds of [0, 1, 60]) {
    jest.spyOn(Date, 'now').mockReturnValue(began + seconds * 1000);
    const { kind } = await call({ deployment: 'd', attempt: 'a' });
    seen.push([kind, connections]);
  }
  server.close().closeAllConnections();
  expect(seen).toEqual([
    ['accepted', 1],
    ['accepted', 1],
    ['accepted', 2],
  ]);
});
