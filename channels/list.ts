// Every channel and every provider. Each has a folder: channels/<channel>/<provider>/.
import { chat } from './chat/channel.ts';
import { discord } from './chat/discord/spec.ts';
import { slack } from './chat/slack/spec.ts';
import { teams } from './chat/teams/spec.ts';
import { email } from './email/channel.ts';
import { mailgun } from './email/mailgun/spec.ts';
import { postmark } from './email/postmark/spec.ts';
import { resend } from './email/resend/spec.ts';
import { sendgrid } from './email/sendgrid/spec.ts';
import { ses } from './email/ses/spec.ts';
import { inbox } from './inbox/channel.ts';
import { inboxProvider } from './inbox/inbox/spec.ts';
import { kakao } from './kakao/channel.ts';
import { solapi } from './kakao/solapi/spec.ts';
import { push } from './push/channel.ts';
import { fcm } from './push/fcm/spec.ts';
import { webPush } from './push/webpush/spec.ts';
import { sms } from './sms/channel.ts';
import { smsProvider } from './sms/sms/spec.ts';
import { webhook } from './webhook/channel.ts';
import { webhookProvider } from './webhook/webhook/spec.ts';

/** By the name that a catalog uses. */
export const CHANNEL_SPECS = {
  email,
  inbox,
  push,
  sms,
  kakao,
  webhook,
  chat,
};

/** By the name that a stack uses, as in `Provider.webPush(…)`. */
export const PROVIDER_SPECS = {
  ses,
  postmark,
  resend,
  sendgrid,
  mailgun,
  inbox: inboxProvider,
  webPush,
  fcm,
  sms: smsProvider,
  solapi,
  webhook: webhookProvider,
  slack,
  discord,
  teams,
};
