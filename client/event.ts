export interface Recipient {
  user_id?: string | number;
  email?: string | null;
  phone?: string | null;
  name?: string | null;
  time_zone?: string | null;
  locale?: string | null;
}

/** Everyone who is on it when Postroom takes the event in, and still is when their message goes. */
export interface ListRecipient {
  list: string | number;
}

interface Occurrence<Name extends string> {
  /** Your own id, unique within the event type and tenant. Send the same one when you retry. */
  event_id: string | number;
  event_type: Name;
  /** The workspace, shop or customer that it belongs to. */
  tenant?: string | number | null;
  /** Up to 1,000 users who get nothing, however they are named. */
  except?: OneOrMore<string | number>;
  /** When it happened. Delay and expiry count from it. */
  timestamp?: string | Date;
  send_at?: string | Date;
  campaign?: string | number;
  /** The `notification_id` of the mail that led to this event. */
  caused_by?: string;
  /** Objects in the construct's `attachmentsBucket`, read when the mail is sent. */
  attachments?: readonly { key: string; filename?: string; bucket?: string }[];
}

/** `data` may be left out if none of its fields is required. */
type WithData<Data> = Record<never, never> extends Data ? { data?: Data } : { data: Data };
type OneOrMore<T> = T | readonly T[];

type Lists = 'lists' | 'no lists';
type ListIf<Takes extends Lists> = Takes extends 'lists' ? ListRecipient : never;

/**
 * An event that sends something. A recipient's own data is laid over the event's. One that sends
 * security mail takes no lists.
 */
export type Sending<Name extends string, Data, Takes extends Lists = 'lists'> = Occurrence<Name> &
  (
    | ({ to: OneOrMore<(Recipient & { data?: Partial<Data> }) | ListIf<Takes>> } & WithData<Data>)
    | { to: OneOrMore<Recipient & { data: Partial<Data> }>; data?: Partial<Data> }
  );

/** An event that only cancels, and so needs no recipient. */
export type Cancelling<Name extends string, Data> = Occurrence<Name> & {
  to?: OneOrMore<Recipient | ListRecipient>;
} & WithData<Data>;

/** Any event. `postroom types` writes a narrower type from your catalog. */
export type PostroomEvent = Occurrence<string> & {
  to?: OneOrMore<(Recipient & { data?: object }) | ListRecipient>;
  data?: object;
};
