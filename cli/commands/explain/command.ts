import type { Command } from 'commander';
import { when } from '../../../base/words.ts';
import type { Evidence } from '../../../client/api.ts';
import { type Story, storyOf } from '../../../core/explain/story.ts';
import { count, operation } from '../../terminal/options.ts';
import { apiFor, type OperateOptions, PARTLY, show } from '../../terminal/output.ts';
import { aroundProblems, duplicateNote } from './event.ts';
import { type Found, find } from './find.ts';

export const explainCommand = (): Command =>
  operation('explain', 'say why a notification went, or why it did not')
    .argument(
      '<what>',
      'a notification id, an event id, a user id, an email address, or a phone number that begins with +',
    )
    .option('--limit <count>', 'how many notifications to tell of, newest first', count, 10)
    .addHelpText(
      'after',
      '\nExample: postroom explain ana@example.com --stack Shop\nExit status: 0 if something was found, 2 if nothing was, 1 if it could not look.',
    )
    .action(explain);

async function explain(query: string, options: OperateOptions & { limit: number }): Promise<void> {
  const found = await find(await apiFor(options), query, options.limit);
  const notifications = found.notifications.map((evidence) => ({
    ...evidence,
    ...storyOf(evidence),
  }));
  const more = found.more
    ? [`There are more. Raise --limit from ${options.limit} to see them.`]
    : [];
  const blocks = [preamble(query, found), ...notifications.map(told), more].filter(
    (block) => block.length > 0,
  );
  show(
    options,
    { ...found, suppression: found.suppression ?? null, notifications },
    blocks.flatMap((block, index) => (index > 0 ? ['', ...block] : block)),
  );
  if (found.matched.length === 0) process.exitCode = PARTLY;
}

function preamble(query: string, found: Found): string[] {
  const { matched, problems, suppression, notifications } = found;
  if (matched.length === 0)
    return [
      `Nothing is known of "${query}", as a notification, an event, a user or an address.`,
      'An event that was refused makes no notification, so try its event id, or "postroom dead-letters list rejected".',
      'Mail to a user id has no address until it is due, so try the user id. Evidence is kept for 30 or 90 days by default.',
    ];
  const { heading, advice } = aroundProblems(found);
  const isEmpty = matched.includes('event') && notifications.length + problems.length === 0;
  return [
    ...[duplicateNote(found) ?? []].flat(),
    ...(problems.length > 0
      ? [
          `${heading}:`,
          ...problems.map(({ event_type, detail }) => `  ${event_type}: ${detail}`),
          advice,
        ]
      : []),
    ...(isEmpty
      ? ['The event was accepted, and made no notification: it only cancels others.']
      : []),
    ...(suppression
      ? [
          `This address has been suppressed since ${when(suppression.created_at)} (${suppression.reason}).`,
        ]
      : []),
  ];
}

function told(story: Evidence & Story): string[] {
  const { type, channel, address, user_id, campaign, provider_message_id } = story;
  const who = [address, user_id && `user ${user_id}`].filter(Boolean).join(', ') || 'nobody known';
  const labels = [
    story.notification_id,
    `policy ${story.policy_version}`,
    `template ${story.template_key} ${story.template_version}`,
    campaign && `campaign ${campaign}`,
    provider_message_id && `${story.provider} message ${provider_message_id}`,
  ];
  return [
    `${type} by ${channel} to ${who}: ${story.status}${story.reason ? ` (${story.reason})` : ''}`,
    story.summary,
    ...story.steps.map(({ at, text }) => `  ${when(at)}  ${text}`),
    `  ${labels.filter(Boolean).join(' · ')}`,
  ];
}
