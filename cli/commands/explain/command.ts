import type { Command } from 'commander';
import { timeInWords } from '../../../base/words.ts';
import type { Evidence } from '../../../client/api.ts';
import { type Story, storyOf } from '../../../core/explain/story.ts';
import { countOption, operation, tenantOption } from '../../terminal/options.ts';
import { apiFor, type OperateOptions, PARTLY_FAILED, show } from '../../terminal/output.ts';
import { type Found, find } from './find.ts';
import {
  AFTER_REFUSAL,
  cancelNote,
  duplicateNote,
  listInWords,
  problemWording,
  rejectionInWords,
  removalInWords,
  suppressionInWords,
  whyNoNotification,
} from './findings.ts';

const HELP = `
Example: postroom explain ana@example.com --stack Shop
Exit status: 0 if something was found, 2 if nothing was, 1 if it could not look.`;

export const explainCommand = (): Command =>
  operation('explain', 'say why a notification went, or why it did not')
    .argument(
      '<what>',
      'a notification id, an event id, a user id, an email address, ' +
        'or a phone number that begins with +',
    )
    .option('--limit <count>', 'how many notifications to tell of, newest first', countOption, 10)
    .addOption(tenantOption("an event's tenant; for a person, only their mail in it"))
    .addHelpText('after', HELP)
    .action(explain);

async function explain(
  query: string,
  options: OperateOptions & { limit: number; tenant?: string },
): Promise<void> {
  const found = await find(await apiFor(options), query, options.limit, { tenant: options.tenant });
  const isFound = found.matched.length > 0;
  const notifications = found.notifications.map((evidence) => ({
    ...evidence,
    ...storyOf(evidence),
  }));
  const paragraphs = [
    isFound ? preamble(found) : nothingFound(query, options.tenant),
    ...notifications.map(notificationLines),
  ];
  if (found.more) {
    paragraphs.push([`There are more. Raise --limit from ${options.limit} to see them.`]);
  }
  const json = { ...found, suppression: found.suppression ?? null, notifications };
  show(options, json, withBlankLinesBetween(paragraphs));
  if (!isFound) process.exitCode = PARTLY_FAILED;
}

function withBlankLinesBetween(paragraphs: string[][]): string[] {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

const nothingFound = (query: string, tenant?: string): string[] => [
  `Nothing is known of "${query}", as a notification, an event, a user or an address.`,
  tenant === undefined
    ? 'An event that has a tenant is found only with --tenant.'
    : `Only the tenant ${tenant} was searched. Its letter case matters.`,
  'Evidence is kept for 30 or 90 days by default.',
];

/** What is known of the event or the address, apart from its notifications. */
function preamble(found: Found): string[] {
  const { matched, problems, suppression, notifications } = found;
  const lines = found.lists.map(listInWords);
  const duplicate = duplicateNote(found);
  if (duplicate) lines.push(duplicate);
  if (problems.length > 0) {
    const { heading, advice } = problemWording(found);
    const details = problems.map(({ event_type, detail }) => `  ${event_type}: ${detail}`);
    lines.push(`${heading}:`, ...details, advice);
  } else if (matched.includes('event') && notifications.length === 0) {
    lines.push(whyNoNotification(found));
  }
  const cancels = cancelNote(found);
  if (cancels) lines.push(cancels);
  for (const rejection of found.rejections) {
    const details = rejection.problems.map(({ detail }) => `  ${detail}`);
    lines.push(`${rejectionInWords(rejection)}:`, ...details);
  }
  if (found.rejections.length > 0) lines.push(AFTER_REFUSAL);
  if (suppression) lines.push(suppressionInWords(suppression));
  lines.push(...found.suppression_removals.map(removalInWords));
  return lines;
}

const TO_DIGEST = "To see whether the digest has gone, explain the digest's id.";

function notificationLines(story: Evidence & Story): string[] {
  const { type, channel, address, user_id, campaign, provider_message_id } = story;
  const who = [address, user_id && `user ${user_id}`].filter(Boolean).join(', ') || 'nobody known';
  const status = story.reason ? `${story.status} (${story.reason})` : story.status;
  const labels = [
    story.notification_id,
    `policy ${story.policy_version}`,
    `template ${story.template_key} ${story.template_version}`,
    story.device_id && `device ${story.device_id}`,
    story.tenant && `tenant ${story.tenant}`,
    campaign && `campaign ${campaign}`,
    provider_message_id && `${story.provider} message ${provider_message_id}`,
  ];
  const toDigest = story.reason === 'digested' ? [TO_DIGEST] : [];
  return [
    `${type} by ${channel} to ${who}: ${status}`,
    story.summary,
    ...toDigest,
    ...story.steps.map(({ at, text }) => `  ${timeInWords(at)}  ${text}`),
    `  ${labels.filter(Boolean).join(' · ')}`,
  ];
}
