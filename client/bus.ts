import {
  EventBridgeClient,
  PutEventsCommand,
  type PutEventsRequestEntry,
} from '@aws-sdk/client-eventbridge';
import { CLIENT_SOURCE } from '../core/events/limits.ts';
import { DEADLINE, describe, type Refusal, type Transport } from './transport.ts';

export interface BusOptions {
  /** The bus's name or ARN. */
  bus: string;
  /** @default one with the SDK's usual region, credentials and endpoint */
  eventBridge?: Pick<EventBridgeClient, 'send'>;
}

/** `PutEvents` takes ten entries, of under 1 MB in all. */
const [MOST_ENTRIES, MOST_BYTES] = [10, 1_000_000];

function batches(entries: PutEventsRequestEntry[]): PutEventsRequestEntry[][] {
  const all: PutEventsRequestEntry[][] = [];
  let bytes = 0;
  for (const entry of entries) {
    const size = Buffer.byteLength(`${entry.Source}${entry.DetailType}${entry.Detail}`);
    const last = all.at(-1);
    const fits = last !== undefined && last.length < MOST_ENTRIES && bytes + size < MOST_BYTES;
    if (fits) last.push(entry);
    else all.push([entry]);
    bytes = fits ? bytes + size : size;
  }
  return all;
}

const ENTRY_BLAMES: Record<string, Refusal['blame']> = {
  InvalidArgument: 'event',
  MalformedDetail: 'event',
  AccessDeniedException: 'setup',
  NotAuthorizedForSourceException: 'setup',
  NotAuthorizedForDetailTypeException: 'setup',
};

export function overBus({ bus, eventBridge = new EventBridgeClient() }: BusOptions): Transport {
  async function put(Entries: PutEventsRequestEntry[]): Promise<(Refusal | undefined)[]> {
    try {
      const reply = await eventBridge.send(new PutEventsCommand({ Entries }), {
        abortSignal: AbortSignal.timeout(DEADLINE),
      });
      // A 200 can still list entries as failed.
      return Entries.map((_, index) => {
        const {
          EventId,
          ErrorCode: code = 'NoEventId',
          ErrorMessage,
        } = reply.Entries?.[index] ?? {};
        return EventId
          ? undefined
          : { code, detail: ErrorMessage ?? code, blame: ENTRY_BLAMES[code] ?? 'passing' };
      });
    } catch (thrown) {
      const error = thrown as Error & { $fault?: string };
      const setup =
        error.name === 'CredentialsProviderError' ||
        (error.$fault === 'client' && !/Throttl/.test(error.name));
      return Entries.map(() => ({
        code: error.name,
        detail: describe(error),
        blame: setup ? 'setup' : 'passing',
      }));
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
      return (await Promise.all(batches(entries).map(put))).flat();
    },
  };
}
