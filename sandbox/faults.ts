import type { Fate, Mishap, Weather } from './weather.ts';

const SERVER_ERROR: Mishap = { status: 500, code: 'InternalFailure' };

const SES_FAULTS: Record<string, Fate> = {
  throttle: { before: { status: 429, code: 'TooManyRequestsException', message: 'Maximum sending rate exceeded.' } },
  daily_quota: { before: { status: 429, code: 'TooManyRequestsException', message: 'Daily message quota exceeded.' } },
  paused: { before: { status: 400, code: 'SendingPausedException' } },
  reject: { before: { status: 400, code: 'MessageRejected', message: 'Email contains a virus.' } },
  refuse: { before: 'refuse' },
  error_before_accept: { before: SERVER_ERROR },
  error_after_accept: { after: SERVER_ERROR },
  timeout_before_accept: { before: 'hang' },
  timeout_after_accept: { after: 'hang' },
  crash_before_accept: { before: 'crash' },
  crash_after_accept: { after: 'crash' },
};

/** The modes of each target of `POST /_sandbox/faults`. */
export const FAULT_MODES: Record<string, string[]> = {
  ses: Object.keys(SES_FAULTS),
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
    weather.queueCopies = (queue): number[] => (/Lane.*DeliverQueue/.test(queue) ? unlessDropped('lanes') : [0]);
    weather.fate = ({ service, operation }): Fate => {
      if (operation === 'SendEmail') return SES_FAULTS[this.#take('ses') ?? ''] ?? {};
      const target = service === 'dynamodb' ? 'ledger' : operation.startsWith('SendMessage') ? 'sqs' : '';
      return this.#take(target) ? { before: SERVER_ERROR } : {};
    };
  }

  /** A count of 0 calls off the target's faults. */
  add(target: string, mode: string, count: number): void {
    this.#waiting =
      count > 0 ? [...this.#waiting, { target, mode, count }] : this.#waiting.filter((fault) => fault.target !== target);
  }

  #take(target: string): string | undefined {
    const fault = this.#waiting.find((one) => one.target === target && one.count > 0);
    if (fault) fault.count--;
    return fault?.mode;
  }
}
