import {
  PinpointSMSVoiceV2Client,
  SendTextMessageCommand,
} from '@aws-sdk/client-pinpoint-sms-voice-v2';
import { HOUR, SECOND } from '../../../base/time.ts';
import type { Adapter, CallResult } from '../../adapter.ts';
import { acceptedAs, namedTags, paused } from '../../adapter.ts';
import { callOptionsFor, resultIfUnanswered, type SdkError } from '../../aws.ts';
import type { SmsSettings } from './spec.ts';

const SHORTEST_LIFE = 5 * SECOND;
const LONGEST_LIFE = 72 * HOUR;

/** The reasons of a ValidationException that are about the sender's set-up, and not the message. */
const SET_UP_REASONS = [
  /COUNTRY/,
  /^SENDER_ID_/,
  /^CHANNEL_NOT_ENABLED$/,
  /^INTERNATIONAL_SENDING_NOT_SUPPORTED$/,
  /^INVALID_ARN$/,
  /^RESOURCE_NOT_ACCESSIBLE$/,
];
const SET_UP_FIELDS = /originationIdentity|configurationSet/i;

type SmsError = SdkError & { Reason?: string; Fields?: { Name?: string }[] };

function refusalOf({ name, Reason, Fields = [], $metadata }: SmsError): CallResult {
  const status = $metadata?.httpStatusCode;
  const code = Reason ?? name;
  if (status === 429 || name === 'ThrottlingException') {
    return { kind: 'retry', code, obstacle: 'throttled' };
  }
  if (code === 'DESTINATION_PHONE_NUMBER_OPTED_OUT') {
    return { kind: 'rejected', code, blocks: 'opted_out' };
  }
  if (code === 'DESTINATION_PHONE_NUMBER_BLOCKED_BY_PROTECT_NUMBER_OVERRIDE') {
    return { kind: 'rejected', code };
  }
  const isAboutSetUp =
    SET_UP_REASONS.some((reason) => reason.test(code)) ||
    Fields.some(({ Name = '' }) => SET_UP_FIELDS.test(Name));
  if (name === 'ValidationException' && !isAboutSetUp) return { kind: 'rejected', code };
  // What is left is the account's: access, spending limits, the SMS sandbox, or a missing resource.
  return paused(code);
}

export function open(settings: SmsSettings): Adapter {
  const client = new PinpointSMSVoiceV2Client({ maxAttempts: 1 });
  const callOptions = callOptionsFor(client);
  return {
    async prepare({ notification, isBulk, to, parts, isProbe }) {
      return async (tags) => {
        const timeLeft = notification.expiresAt - Date.now();
        const life = Math.min(Math.max(timeLeft, SHORTEST_LIFE), LONGEST_LIFE);
        const command = new SendTextMessageCommand({
          DestinationPhoneNumber: to,
          OriginationIdentity: settings.originationIdentity,
          MessageBody: parts.text,
          MessageType: isBulk ? 'PROMOTIONAL' : 'TRANSACTIONAL',
          ConfigurationSetName: settings.configurationSet,
          TimeToLive: Math.floor(life / SECOND),
          Context: namedTags(tags),
          DryRun: isProbe,
        });
        try {
          const { MessageId } = await client.send(command, callOptions());
          // A dry run need not give an id.
          return acceptedAs(isProbe ? tags.attempt : MessageId);
        } catch (error) {
          return resultIfUnanswered(error as SmsError) ?? refusalOf(error as SmsError);
        }
      };
    },
  };
}
