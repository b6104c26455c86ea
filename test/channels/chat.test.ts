// What each chat adapter posts for text that tries to be more than text.
import * as v from 'valibot';
import { open as discord } from '../../channels/chat/discord/send.ts';
import { open as slack } from '../../channels/chat/slack/send.ts';
import { open as teams } from '../../channels/chat/teams/send.ts';
import { teams as teamsSpec } from '../../channels/chat/teams/spec.ts';
import { CHAT_URLS } from '../chat-urls.ts';

async function send(open, url, parts, { status = 200, body = '', headers = {} } = {}) {
  let posted: object;
  const post = async (to, _headers, text) => {
    posted = { url: to, body: JSON.parse(text) };
    return { status, headers, body: Buffer.from(body) };
  };
  const call = await open({}, { post }).prepare({ parts, device: { url } });
  return { result: await call({ attempt: 'a1' }), ...posted };
}

test('Slack gets plain text, and a link that cannot be given a label', async () => {
  const parts = {
    title: '*Hi* <@U1>',
    text: '<!channel> & :x:',
    url: 'https://example.com/?a=1&b=|x> <!here',
  };
  const { body } = await send(slack, CHAT_URLS.slack, parts);
  expect(body).toMatchObject({
    text: '*Hi* &lt;@U1&gt;\n&lt;!channel&gt; &amp; :x:',
    mrkdwn: false,
    unfurl_links: false,
  });
  expect(body.blocks.map(({ text }) => text)).toEqual([
    { type: 'plain_text', text: parts.title, emoji: false },
    { type: 'plain_text', text: parts.text, emoji: false },
    { type: 'mrkdwn', text: '<https://example.com/?a=1&amp;b=%7Cx%3E%20%3C!here>', verbatim: true },
  ]);
});

test.each([
  [{ status: 200 }, { kind: 'accepted', providerMessageId: 'a1' }],
  [{ status: 302 }, { kind: 'rejected', code: 'Http302' }],
  [{ status: 403 }, { kind: 'rejected', code: 'Http403' }],
  [{ status: 404 }, { kind: 'rejected', code: 'Http404', blocks: 'hard_bounce' }],
  [
    { status: 429, headers: { 'retry-after': '30' } },
    { kind: 'retry', code: 'Http429', obstacle: 'throttled', after: 30_000 },
  ],
  [{ status: 500 }, { kind: 'unknown', code: 'Http500' }],
])("Slack's %j is read as %j", async (reply, expected) => {
  expect((await send(slack, CHAT_URLS.slack, { text: 'Hi' }, reply)).result).toEqual(expected);
});

test('Discord gets every mark escaped, may mention nobody, and is asked for its answer', async () => {
  const parts = {
    title: '**Hi** \\',
    text: '@everyone <@1> [a](https://example.com) ||b||\n# c\n 1. d, for 2.50',
    url: 'https://example.com/?a=x> @here',
  };
  const { url, body } = await send(discord, `${CHAT_URLS.discord}?thread_id=7`, parts);
  expect(url).toBe(`${CHAT_URLS.discord}?thread_id=7&wait=true`);
  expect(body).toMatchObject({ allowed_mentions: { parse: [] }, flags: 4 });
  expect(body.content.split('\n')).toEqual([
    String.raw`**\*\*Hi\*\* \\**`,
    String.raw`\@everyone \<\@1\> \[a\](https\:\/\/example.com) \|\|b\|\|`,
    String.raw`\# c`,
    String.raw` 1\. d, for 2.50`,
    '<https://example.com/?a=x%3E%20@here>',
  ]);
});

test.each([
  [
    { status: 200, body: '{"id":"9"}' },
    { kind: 'accepted', providerMessageId: '9' },
  ],
  [
    { status: 200, body: '{"id":' },
    { kind: 'unknown', code: 'NoMessageId' },
  ],
  [{ status: 401 }, { kind: 'rejected', code: 'Http401', blocks: 'hard_bounce' }],
  [{ status: 404 }, { kind: 'rejected', code: 'Http404', blocks: 'hard_bounce' }],
  [
    { status: 429, body: '{"retry_after":64.5701}' },
    { kind: 'retry', code: 'Http429', obstacle: 'throttled', after: 64_571 },
  ],
  [
    { status: 429, body: 'error code: 1015', headers: { 'retry-after': '600' } },
    { kind: 'retry', code: 'Http429', obstacle: 'throttled', after: 600_000 },
  ],
])("Discord's %j is read as %j", async (reply, expected) => {
  expect((await send(discord, CHAT_URLS.discord, { text: 'Hi' }, reply)).result).toEqual(expected);
});

test('Teams gets text runs, no date function, and a button that names its host', async () => {
  const parts = {
    title: '**Hi** <at>all</at>',
    text: '[a](https://example.org) {{{DATE(2027-01-01T00:00:00Z)}}',
    url: 'https://example.com/1',
  };
  const { body, result } = await send(teams, CHAT_URLS.teams, parts, { status: 202 });
  const { body: blocks, actions } = body.attachments[0].content;
  expect(blocks.flatMap(({ inlines }) => inlines)).toEqual([
    { type: 'TextRun', text: parts.title, weight: 'Bolder' },
    { type: 'TextRun', text: parts.text.replace('{{{', '{\u2060{\u2060{') },
  ]);
  expect(actions).toEqual([{ type: 'Action.OpenUrl', title: 'example.com', url: parts.url }]);
  expect(result).toEqual({ kind: 'accepted', providerMessageId: 'a1' });
});

test('a Teams address is registered as it is copied, with its port, and not when it is cut short', () => {
  const { host } = new URL(CHAT_URLS.teams);
  const isTaken = (url) => v.is(teamsSpec.device.schema, { kind: 'teams', url });
  expect(isTaken(CHAT_URLS.teams.replace(host, `${host}:443`))).toBe(true);
  expect(isTaken(CHAT_URLS.teams.split('&')[0])).toBe(false);
});
