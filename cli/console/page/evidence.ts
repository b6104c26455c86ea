// What several screens show of a notification, and do to it.

import type { Campaign, Evidence, Preview } from '../../../core/api/replies.ts';
import type { Story } from '../../../core/explain/story.ts';
import { OPEN_STATUSES } from '../../../core/notification/model.ts';
import { retried, whyNotRetry } from '../../commands/operate/retrying.ts';
import { action } from './action.ts';
import { call, get, pathOf, type Refusal, unlessMissing } from './api.ts';
import type { Child } from './dom.ts';
import { message } from './message.ts';
import { note, trouble } from './parts.ts';

export const recipientOf = ({ address, user_id }: Evidence): string =>
  address ?? (user_id ? `user ${user_id}` : 'an erased user');

export const fetchStory = (evidence: Evidence): Promise<Story> =>
  call('POST', '/_console/story', evidence);

export const previewOf = ({ notification_id }: Evidence): Promise<Child> =>
  get<Preview>(pathOf('notifications', notification_id, 'preview')).then(
    (preview) => message(preview),
    (error: Refusal) =>
      error.status === 409
        ? note(`${error.message}.`)
        : trouble('The preview did not load', error.message),
  );

async function retry(evidence: Evidence): Promise<string> {
  const campaign = evidence.campaign
    ? await unlessMissing(get<Campaign>(pathOf('campaigns', evidence.campaign)))
    : undefined;
  const why = whyNotRetry(evidence, campaign);
  if (why) throw new Error(`Not retried: ${why}.`);
  return `It is ${retried(await call<Evidence>('POST', pathOf('notifications', evidence.notification_id, 'retry')))}.`;
}

export function actionsOn(evidence: Evidence): Child {
  const { notification_id, status, reason, type } = evidence;
  const post = (name: string, done: string) => (): Promise<string> =>
    call('POST', pathOf('notifications', notification_id, name)).then(() => done);
  const what = `${type} to ${recipientOf(evidence)}`;
  const mayHaveGone = ['sent', 'unknown', 'unconfirmed'].includes(status);
  const canRetry =
    mayHaveGone ||
    (['failed', 'bounced', 'skipped', 'deferred'].includes(status) && reason !== 'digested');
  return [
    status === 'held' && action('Approve', post('approve', `Approved ${what}.`), { primary: true }),
    canRetry &&
      !whyNotRetry(evidence) &&
      action('Retry', () => retry(evidence), {
        ask: mayHaveGone
          ? {
              title: `Send ${what} again?`,
              consequence: 'It may have arrived already, so they may get it twice.',
            }
          : undefined,
      }),
    OPEN_STATUSES.some((open) => open === status) &&
      action('Cancel it', post('cancel', `Cancelled ${what}.`), {
        ask: {
          title: `Cancel ${what}?`,
          consequence: 'It will not be sent. You can retry it until it expires.',
        },
      }),
  ];
}
