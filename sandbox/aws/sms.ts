import { parsePhoneNumberFromString } from 'libphonenumber-js';
import * as v from 'valibot';
import type { Sent } from '../../client/testing/sent.ts';
import { arnOf, type Json } from '../template.ts';
import type { Mishap } from '../weather.ts';
import type { World } from '../world.ts';
import { type Authorize, AwsError, Invalid, type Operations } from './protocol.ts';
import { Reports } from './reports.ts';
import type { Sns } from './sns.ts';

export const SMS_FAULTS: Record<'throttle' | 'paused' | 'reject', Mishap> = {
  throttle: { status: 400, code: 'ThrottlingException' },
  paused: {
    status: 400,
    code: 'ServiceQuotaExceededException',
    fields: { Reason: 'MONTHLY_SPEND_LIMIT_REACHED_FOR_TEXT' },
  },
  reject: {
    status: 400,
    code: 'ValidationException',
    fields: { Reason: 'INVALID_PARAMETER', Fields: [{ Name: 'MessageBody' }] },
  },
};

const matching = (pattern: RegExp): v.GenericSchema<string> => v.pipe(v.string(), v.regex(pattern));

const Request = v.strictObject({
  DestinationPhoneNumber: matching(/^\+?[1-9]\d{1,18}$/),
  OriginationIdentity: matching(/^[\w:/+-]{1,256}$/),
  MessageBody: matching(/^(?!\s*$).{1,1600}$/su),
  MessageType: v.optional(v.picklist(['TRANSACTIONAL', 'PROMOTIONAL'])),
  ConfigurationSetName: v.optional(matching(/^[\w:/-]{1,256}$/)),
  TimeToLive: v.optional(v.pipe(v.number(), v.integer(), v.minValue(5), v.maxValue(259_200))),
  Context: v.optional(
    v.pipe(
      v.record(matching(/^\S{1,100}$/), matching(/^(?!\s).{1,800}(?<!\s)$/s)),
      v.maxEntries(5),
    ),
  ),
  DryRun: v.optional(v.boolean()),
});

/** GSM 03.38, with its extension table. */
const GSM = /^[\n\r\f -_a-~£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà€]*$/;

/** By the last digits of the number. */
const FAILURES: Record<string, string> = { '0002': 'INVALID', '0003': 'UNREACHABLE' };

/** IAM sees a phone number under its id, which cannot be worked out from the number. */
function identityArn(identity: string, to: string): string {
  if (identity.startsWith('arn:')) return identity;
  if (identity.startsWith('pool-')) return arnOf('sms-voice', `pool/${identity}`);
  if (/^(phone-|\+)/.test(identity))
    return arnOf('sms-voice', `phone-number/${identity.replace('+', 'phone-')}`);
  return arnOf('sms-voice', `sender-id/${identity}/${parsePhoneNumberFromString(to)?.country}`);
}

/** AWS End User Messaging SMS. The account is taken to own whatever origination identity is named. */
export class Sms {
  readonly #world: World;
  readonly #accept: (sent: Sent) => void;
  readonly #reports: Reports;

  constructor(world: World, sns: Sns, accept: (sent: Sent) => void) {
    this.#world = world;
    this.#accept = accept;
    this.#reports = new Reports(world, sns, 'sms-voice', 'sms/pending');
  }

  #send(input: Json, authorize: Authorize): object {
    const parsed = v.safeParse(Request, input);
    if (!parsed.success) {
      const Name = v.getDotPath(parsed.issues[0]);
      throw new Invalid('ValidationException', `${Name} is not valid`, 400, {
        Reason: 'FIELD_VALIDATION_FAILED',
        Fields: [{ Name }],
      });
    }
    const {
      DestinationPhoneNumber: to,
      OriginationIdentity,
      MessageBody,
      MessageType,
      ConfigurationSetName,
      TimeToLive,
      Context,
    } = parsed.output;
    const { resources, clock, random } = this.#world;
    const set = resources
      .all('SMSVOICE::ConfigurationSet')
      .find(({ ref, arn }) => [ref, arn].includes(`${ConfigurationSetName}`));
    for (const arn of [identityArn(OriginationIdentity, to), ...(set ? [set.arn] : [])])
      authorize('sms-voice:SendTextMessage', arn);
    if (ConfigurationSetName && !set)
      throw new Invalid(
        'ResourceNotFoundException',
        `Configuration set ${ConfigurationSetName} does not exist.`,
      );
    if (to.endsWith('0001'))
      throw new AwsError('ConflictException', 'The number has opted out.', 400, {
        Reason: 'DESTINATION_PHONE_NUMBER_OPTED_OUT',
      });

    const messageId = random.uuid();
    if (parsed.output.DryRun) return { MessageId: messageId };
    this.#accept({
      channel: 'sms',
      provider: 'sms',
      to,
      from: OriginationIdentity,
      text: MessageBody,
      headers: {},
      tags: Context ?? {},
      data: { message_type: MessageType, time_to_live: TimeToLive },
      configuration_set: set?.ref,
      message_id: messageId,
      at: new Date(clock.now).toISOString(),
    });
    const gsm = GSM.test(MessageBody);
    const failure =
      MessageBody.length > (gsm ? 1530 : 630) ? 'INVALID_MESSAGE' : FAILURES[to.slice(-4)];
    const statuses = failure ? [failure] : ['SUCCESSFUL', 'DELIVERED'];
    for (const [index, messageStatus] of statuses.entries()) {
      const event = {
        eventType: `TEXT_${messageStatus}`,
        eventVersion: '1.0',
        eventTimestamp: clock.now + 1000 * (index + 1),
        isFinal: index === statuses.length - 1,
        destinationPhoneNumber: to,
        messageId,
        messageRequestTimestamp: clock.now,
        messageEncoding: gsm ? 'GSM' : 'Unicode',
        messageType: MessageType,
        messageStatus,
        context: Context,
      };
      if (set) this.#report(event, set.arn, set.props.EventDestinations);
    }
    return { MessageId: messageId };
  }

  #report(
    event: { eventType: string; eventTimestamp: number; messageId: string },
    sourceArn: string,
    destinations: Json[] = [],
  ): void {
    const { weather } = this.#world;
    const { eventType, eventTimestamp, messageId } = event;
    for (const { Enabled, MatchingEventTypes, SnsDestination } of destinations) {
      if (
        !Enabled ||
        !SnsDestination ||
        !['ALL', 'TEXT_ALL', eventType].some((type) => MatchingEventTypes.includes(type))
      )
        continue;
      for (const extra of weather.receiptCopies({ eventType, mail: { messageId } })) {
        this.#reports.add({
          at: eventTimestamp + extra,
          sourceArn,
          topicArn: SnsDestination.TopicArn,
          message: JSON.stringify(event),
        });
      }
    }
  }

  readonly operations: Operations = {
    SendTextMessage: (input, authorize) => this.#send(input, authorize),
  };
}
