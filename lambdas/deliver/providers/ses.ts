import type { Provider } from '../../../channels/adapter.ts';
import { sendThroughSes } from '../../../channels/email/ses/send.ts';

export const ses = (configurationSet: string): Provider => ({
  async prepare({
    parts: { subject = '', text = '', html },
    from,
    replyTo,
    to,
    unsubscribeUrl,
    attachments,
  }) {
    return (tags) =>
      sendThroughSes({
        subject,
        text,
        html,
        from,
        replyTo,
        to,
        unsubscribeUrl,
        attachments,
        configurationSet,
        ...tags,
      });
  },
});
