import { SMS_FAULTS } from './aws/sms.ts';
import { STAND_INS } from './providers.ts';
import type { Call, Fate, Mishap, Weather } from './weather.ts';

const SERVER_ERROR: Mishap = { status: 500, code: 'InternalFailure' };

const WIRE_FAULTS: Record<string, Fate> = {
  refuse: { before: 'refuse' },
  error_before_accept: { before: SERVER_ERROR },
  error_after_accept: { after: SERVER_ERROR },
  timeout_before_accept: { before: 'hang' },
  timeout_after_accept: { after: 'hang' },
  crash_before_accept: { before: 'crash' },
  crash_after_accept: { after: 'crash' },
};

const SES_FAULTS: Record<string, Mishap> = {
  throttle: {
    status: 429,
    code: 'TooManyRequestsException',
    message: 'Maximum sending rate exceeded.',
  },
  daily_quota: {
    status: 429,
    code: 'TooManyRequestsException',
    message: 'Daily message quota exceeded.',
  },
  paused: { status: 400, code: 'SendingPausedException' },
  reject: { status: 400, code: 'MessageRejected', message: 'Email contains a virus.' },
};

/** By provider, its own ways of saying no. */
export const REFUSALS: Record<string, Record<string, Mishap>> = {
  ses: SES_FAULTS,
  sms: SMS_FAULTS,
  ...Object.fromEntries(Object.entries(STAND_INS).map(([name, { faults }]) => [name, faults])),
};

export const isSend = ({ operation }: Call): boolean =>
  ['SendEmail', 'SendTextMessage', 'Send'].includes(operation);

/** The modes of each target of `POST /_sandbox/faults`. */
export const FAULT_MODES: Record<string, string[]> = {
  ...Object.fromEntries(
    Object.entries(REFUSALS).map(([name, own]) => [name, Object.keys({ ...own, ...WIRE_FAULTS })]),
  ),
  receipts: ['drop'],
  stream: ['drop'],
  lanes: ['drop'],
  sqs: ['error'],
  ledger: ['error'],
};

/** Faults that are waiting for something to happen to. Each target's are used in the order in which they were added. */
export class Faults {
  #waiting: { target: string; mode: string; count: number }[] = [];

  constructor(weather: Weather) {
    const unlessDropped = (target: string): number[] => (this.#take(target) ? [] : [0]);
    weather.receiptCopies = (): number[] => unlessDropped('receipts');
    weather.streamCopies = (): number[] => unlessDropped('stream');
    weather.queueCopies = (queue): number[] =>
      /Lane.*DeliverQueue/.test(queue) ? unlessDropped('lanes') : [0];
    weather.fate = (call): Fate => {
      const { service, operation } = call;
      if (isSend(call)) {
        const mode = this.#take(service) ?? '';
        return WIRE_FAULTS[mode] ?? { before: REFUSALS[service]?.[mode] };
      }
      const target =
        service === 'dynamodb' ? 'ledger' : operation.startsWith('SendMessage') ? 'sqs' : '';
      return this.#take(target) ? { before: SERVER_ERROR } : {};
    };
  }

  /** A count of 0 calls off the target's faults. */
  add(target: string, mode: string, count: number): void {
    this.#waiting =
      count > 0
        ? [...this.#waiting, { target, mode, count }]
        : this.#waiting.filter((fault) => fault.target !== target);
  }

  #take(target: string): string | undefined {
    const fault = this.#waiting.find((one) => one.target === target && one.count > 0);
    if (fault) fault.count--;
    return fault?.mode;
  }
}
