import { stackOf, start, user } from './room.ts';

const stack = stackOf();

test.each([
  [429, 'TooManyRequestsException', 'Maximum sending rate exceeded.', 'deferred/throttled'],
  [429, 'TooManyRequestsException', 'Daily message quota exceeded.', 'deferred/provider_paused'],
  [400, 'LimitExceededException', 'Daily message quota exceeded.', 'deferred/provider_paused'],
  [400, 'LimitExceededException', 'Too many of something.', 'deferred/provider_paused'],
  [400, 'SendingPausedException', 'Paused.', 'deferred/provider_paused'],
  [400, 'AccountSuspendedException', 'Suspended.', 'deferred/provider_paused'],
  [400, 'MailFromDomainNotVerifiedException', 'Not verified.', 'deferred/provider_paused'],
  [404, 'NotFoundException', 'No such configuration set.', 'deferred/provider_paused'],
  [403, 'AccessDeniedException', 'Not authorized.', 'deferred/provider_paused'],
  [400, 'MessageRejected', 'Email address is not verified.', 'deferred/provider_paused'],
  [400, 'MessageRejected', 'Bad content.', 'failed/provider_rejected'],
  [400, 'BadRequestException', 'Illegal address.', 'failed/provider_rejected'],
  [400, 'SomethingNewException', 'Never seen.', 'deferred/backoff'],
  [500, 'InternalFailure', 'Oops.', 'unknown'],
  [503, 'ServiceUnavailable', 'Busy.', 'unknown'],
])(
  'SES answering %i %s "%s" is called once, and leaves the mail %s',
  async (status, code, message, outcome) => {
    const room = await start(stack);
    let calls = 0;
    room.failMail(() => ++calls && { before: { status, code, message } }, 10);
    const id = await room.emit('transactional', user('ana'));
    await room.advance('10s');
    expect([calls, ...(await room.outcomes(id))]).toEqual([1, outcome]);
  },
);
