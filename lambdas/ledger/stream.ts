import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import type { DynamoDBRecord, StreamRecord } from 'aws-lambda';
import type { HistoryEntry } from '../../core/people/preferences.ts';
import type { Campaign } from '../../core/policy/campaign.ts';
import { CAMPAIGN_STATE, FAN_OUT_PREFIX, HISTORY_PREFIX } from '../../core/stack/table.ts';
import type { StoredFanOut } from './fan-outs.ts';
import { NOTIFICATION } from './keys.ts';
import type { Stored } from './notification-row.ts';
import type { Row } from './table.ts';

/** One write to the ledger, as the stream reports it. */
export type Change = { sequence: string } & (
  | { kind: 'notification'; row: Stored; old?: Stored }
  | { kind: 'preferences'; row: HistoryEntry & Row }
  | { kind: 'campaign'; row: Campaign & Row; old?: Campaign }
  | { kind: 'fanOut'; row: StoredFanOut; old?: StoredFanOut }
);

const fromImage = (image: StreamRecord['NewImage']): ReturnType<typeof unmarshall> | undefined =>
  image && unmarshall(image as Record<string, AttributeValue>);

/** Gives one change, or none for a deletion or another kind of row. */
export function readChange(record: DynamoDBRecord): Change[] {
  const { NewImage, OldImage, SequenceNumber: sequence = '' } = record.dynamodb ?? {};
  const row = fromImage(NewImage);
  const before = fromImage(OldImage);
  if (!row) return [];
  // A row that took the place of an expired one is new.
  const old = before?.createdAt === row.createdAt ? before : undefined;
  if (row.sk === NOTIFICATION) return [{ sequence, kind: 'notification', row, old } as Change];
  if (row.sk === CAMPAIGN_STATE) return [{ sequence, kind: 'campaign', row, old } as Change];
  if (row.sk.startsWith(FAN_OUT_PREFIX)) return [{ sequence, kind: 'fanOut', row, old } as Change];
  if (row.sk.startsWith(HISTORY_PREFIX)) return [{ sequence, kind: 'preferences', row } as Change];
  return [];
}
