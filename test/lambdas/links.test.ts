import { openLink } from '../../lambdas/tokens/links.ts';

// Tokens like this one are in people's mailboxes. Never replace it.
const FORMAT_1 =
  'ARZD3RUBDeT6fPoaQt4iIe18pge8r_7HZu-oyidinYE0eFFDwAfHK5LFdtBcdWTrvkjt4Ai6G-S1PTUp2E2ivX0MNaHjaW4EU8JFmKHF5He3e892Yvpa5RRaX1HkfZNRnrNsK3dKxkKs';

test('a token of format 1 opens, and only with its secret', () => {
  expect(openLink(FORMAT_1, 'secret')).toEqual({
    notificationId: 'ntf_1',
    sentAt: 1,
    channel: 'email',
    owners: ['user#a', 'address#b'],
    userId: '42',
    topic: 'news',
    locale: 'ko',
    timeZone: 'UTC',
    isMarketing: true,
    campaignKey: 'c',
    round: 2,
  });
  expect(openLink(FORMAT_1, 'other')).toBeUndefined();
});
