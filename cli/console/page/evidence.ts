// What several screens show of a notification, and do to it.

import type { Campaign, Evidence, Preview } from '../../../core/api/replies.ts';
import type { Story } from '../../../core/explain/story.ts';
import { OPEN_STATUSES } from '../../../core/notification/model.ts';
import { retryResultInWords, whyNotRetry } from '../../commands/operate/retrying.ts';
import { action } from './action.ts';
import { call, get, pathOf, type Refusal, unlessMissing } from './api.ts';
import type { Child } from './dom.ts';
import { message } from './message.ts';
import { errorBox, note } from './parts.ts';

export function recipientOf({ address, user_id }: Evidence): string {
  const user = user_id ? `user ${user_id}` : 'an erased user';
  return address ?? user;
}

export const fetchStory = (evidence: Evidence): Promise<Story> =>
  call('POST', '/_console/story', evidence);

export function previewOf({ notification_id }: Evidence): Promise<Child> {
  const path = pathOf('notifications', notification_id, 'preview');
  return get<Preview>(path).then(message, whyNoPreview);
}

/** The API answers 409, and says why, when the notification cannot be rendered. */
function whyNoPreview(error: Refusal): Node {
  if (error.status === 409) return note(`${error.message}.`);
  return errorBox('The preview did not load', error.message);
}

async function retry(evidence: Evidence): Promise<string> {
  const campaign = evidence.campaign
    ? await unlessMissing(
        get<Campaign>(pathOf('campaigns', evidence.campaign), { tenant: evidence.tenant }),
      )
    : undefined;
  const why = whyNotRetry(evidence, campaign);
  if (why) throw new Error(`Not retried: ${why}.`);
  const path = pathOf('notifications', evidence.notification_id, 'retry');
  const after = await call<Evidence>('POST', path);
  return `It is ${retryResultInWords(after)}.`;
}

export function actionsOn(evidence: Evidence): Child {
  const { notification_id, status, reason, type } = evidence;
  const what = `${type} to ${recipientOf(evidence)}`;
  const post = (name: string, done: string): Promise<string> =>
    call('POST', pathOf('notifications', notification_id, name)).then(() => done);
  const approve = (): Promise<string> => post('approve', `Approved ${what}.`);
  const cancel = (): Promise<string> => post('cancel', `Cancelled ${what}.`);

  const mayHaveGone = ['sent', 'unknown', 'unconfirmed'].includes(status);
  const didNotArrive =
    ['failed', 'bounced', 'skipped', 'deferred'].includes(status) && reason !== 'digested';
  const canRetry = (mayHaveGone || didNotArrive) && !whyNotRetry(evidence);
  const canCancel = OPEN_STATUSES.some((open) => open === status);

  const askToRetry = {
    title: `Send ${what} again?`,
    consequence: 'It may have arrived already, so they may get it twice.',
  };
  const askToCancel = {
    title: `Cancel ${what}?`,
    consequence: 'It will not be sent. You can retry it until it expires.',
  };
  return [
    status === 'held' && action('Approve', approve, { primary: true }),
    canRetry && action('Retry', () => retry(evidence), mayHaveGone ? { ask: askToRetry } : {}),
    canCancel && action('Cancel it', cancel, { ask: askToCancel }),
  ];
}
