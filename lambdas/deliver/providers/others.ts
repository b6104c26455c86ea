import type { Provider } from '../../../channels/adapter.ts';
import { mailgun } from '../../../channels/email/mailgun/send.ts';
import { postmark } from '../../../channels/email/postmark/send.ts';
import { resend } from '../../../channels/email/resend/send.ts';
import { sendgrid } from '../../../channels/email/sendgrid/send.ts';
import { inbox } from '../../../channels/inbox/inbox/send.ts';
import { solapi } from '../../../channels/kakao/solapi/send.ts';
import type { ProviderSettings } from '../../../channels/providers.ts';
import { fcm } from '../../../channels/push/fcm/send.ts';
import { webpush } from '../../../channels/push/webpush/send.ts';
import { sms } from '../../../channels/sms/sms/send.ts';
import { webhook } from '../../../channels/webhook/webhook/send.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { poster } from '../../runtime/post.ts';
import { secretValue } from '../../runtime/secret.ts';

const tools = { post: poster(), secret: secretValue };

export function openOther(
  settings: Exclude<ProviderSettings, { kind: 'ses' }>,
  ledger: Ledger,
): Provider {
  switch (settings.kind) {
    case 'postmark':
      return postmark(settings, tools);
    case 'resend':
      return resend(settings, tools);
    case 'sendgrid':
      return sendgrid(settings, tools);
    case 'mailgun':
      return mailgun(settings, tools);
    case 'inbox':
      return inbox(ledger);
    case 'webpush':
      return webpush(settings, tools);
    case 'fcm':
      return fcm(settings, tools);
    case 'sms':
      return sms(settings);
    case 'solapi':
      return solapi(settings, tools);
    case 'webhook':
      return webhook(tools);
  }
}
