// The transport that puts events on an EventBridge bus.

import {
  EventBridgeClient,
  PutEventsCommand,
  type PutEventsRequestEntry,
  type PutEventsResultEntry,
} from '@aws-sdk/client-eventbridge';
import { CLIENT_SOURCE } from '../core/events/limits.ts';
import { DEADLINE, describe, type Refusal, type Transport } from './transport.ts';

export interface BusOptions {
  /** The bus's name or ARN. */
  bus: string;
  /** @default one with the SDK's usual region, credentials and endpoint */
  eventBridge?: Pick<EventBridgeClient, 'send'>;
}

// `PutEvents` takes ten entries, of under 1 MB in all.
const MOST_ENTRIES = 10;
const MOST_BYTES = 1_000_000;

function inBatches(entries: PutEventsRequestEntry[]): PutEventsRequestEntry[][] {
  const batches: PutEventsRequestEntry[][] = [];
  let bytesInLast = 0;
  for (const entry of entries) {
    const bytes = Buffer.byteLength(`${entry.Source}${entry.DetailType}${entry.Detail}`);
    const last = batches.at(-1);
    const fits = last && last.length < MOST_ENTRIES && bytesInLast + bytes < MOST_BYTES;
    if (fits) {
      last.push(entry);
      bytesInLast += bytes;
    } else {
      batches.push([entry]);
      bytesInLast = bytes;
    }
  }
  return batches;
}

const ENTRY_BLAMES: Record<string, Refusal['blame']> = {
  InvalidArgument: 'event',
  MalformedDetail: 'event',
  AccessDeniedException: 'setup',
  NotAuthorizedForSourceException: 'setup',
  NotAuthorizedForDetailTypeException: 'setup',
};

function refusalOfEntry(result: PutEventsResultEntry | undefined): Refusal | undefined {
  const { EventId, ErrorCode: code = 'NoEventId', ErrorMessage } = result ?? {};
  if (EventId) return undefined;
  return { code, detail: ErrorMessage ?? code, blame: ENTRY_BLAMES[code] ?? 'passing' };
}

function refusalOfCall(error: Error & { $fault?: string }): Refusal {
  const lacksCredentials = error.name === 'CredentialsProviderError';
  const isCallersFault = error.$fault === 'client' && !/Throttl/.test(error.name);
  const blame = lacksCredentials || isCallersFault ? 'setup' : 'passing';
  return { code: error.name, detail: describe(error), blame };
}

export function overBus({ bus, eventBridge = new EventBridgeClient() }: BusOptions): Transport {
  async function put(Entries: PutEventsRequestEntry[]): Promise<(Refusal | undefined)[]> {
    try {
      const reply = await eventBridge.send(new PutEventsCommand({ Entries }), {
        abortSignal: AbortSignal.timeout(DEADLINE),
      });
      // A 200 can still list entries as failed.
      return Entries.map((_, index) => refusalOfEntry(reply.Entries?.[index]));
    } catch (error) {
      return Entries.map(() => refusalOfCall(error as Error));
    }
  }

  return {
    async send(events) {
      const entries = events.map(({ event_type, ...detail }) => ({
        EventBusName: bus,
        Source: CLIENT_SOURCE,
        DetailType: event_type,
        Detail: JSON.stringify(detail),
      }));
      const refusals = await Promise.all(inBatches(entries).map(put));
      return refusals.flat();
    },
  };
}
