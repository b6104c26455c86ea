import type { Sent } from '../../client/testing/sent.ts';
import { ACCOUNT, type Json } from '../template.ts';

export type SentMail = Omit<Sent, 'provider'>;

export type ListReason = 'BOUNCE' | 'COMPLAINT';

export interface SesEvent {
  /** Milliseconds after the send. */
  delay: number;
  event: Json;
}

/** What SES reports about one mail. Every address but the mailbox simulator's takes its mail. */
export function eventsFor(
  sent: SentMail,
  listedFor: ListReason | undefined,
  newId: () => string,
): SesEvent[] {
  const tags = Object.fromEntries(
    Object.entries({ ...sent.tags, 'ses:configuration-set': sent.configuration_set }).map(
      ([name, value]) => [name, [value]],
    ),
  );
  const mail = {
    timestamp: sent.at,
    source: sent.from,
    sendingAccountId: ACCOUNT,
    messageId: sent.message_id,
    destination: [sent.to],
    headersTruncated: false,
    tags,
  };
  const report = (delay: number, eventType: string, detail: object): SesEvent => {
    const timestamp = new Date(Date.parse(sent.at) + delay).toISOString();
    return {
      delay,
      event: {
        eventType,
        mail,
        [eventType.toLowerCase()]: eventType === 'Send' ? {} : { timestamp, ...detail },
      },
    };
  };
  const named = [{ emailAddress: sent.to }];
  const send = report(500, 'Send', {});
  const delivery = report(1500, 'Delivery', {
    recipients: [sent.to],
    smtpResponse: '250 2.6.0 Message received',
    processingTimeMillis: 1500,
  });
  const bounce = (bounceType: string, bounceSubType: string): SesEvent =>
    report(2000, 'Bounce', {
      bounceType,
      bounceSubType,
      bouncedRecipients: named,
      feedbackId: newId(),
    });
  const complaint = (detail: object): SesEvent =>
    report(3000, 'Complaint', { complainedRecipients: named, feedbackId: newId(), ...detail });

  if (listedFor === 'BOUNCE') return [send, bounce('Permanent', 'OnAccountSuppressionList')];
  if (listedFor === 'COMPLAINT')
    return [send, complaint({ complaintSubType: 'OnAccountSuppressionList' })];
  switch (/^(\w+)(\+.*)?@simulator\.amazonses\.com$/.exec(sent.to.toLowerCase())?.[1]) {
    case 'bounce':
      return [send, bounce('Permanent', 'General')];
    case 'suppressionlist':
      return [send, bounce('Permanent', 'Suppressed')];
    case 'complaint':
      return [
        send,
        delivery,
        complaint({ complaintFeedbackType: 'abuse', complaintSubType: null }),
      ];
    case 'ooto':
      return [send, delivery, bounce('Transient', 'General')];
    default:
      return [send, delivery];
  }
}
