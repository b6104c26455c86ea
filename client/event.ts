export interface Recipient {
  user_id?: string | number;
  email?: string | null;
  phone?: string | null;
  name?: string | null;
  time_zone?: string | null;
  locale?: string | null;
}

interface Occurrence<Name extends string> {
  /** Your own id, unique within the event type. Send the same one when you retry. */
  event_id: string | number;
  event_type: Name;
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

/** An event that sends something. A recipient's own data is laid over the event's. */
export type Sending<Name extends string, Data> = Occurrence<Name> &
  (
    | ({ to: OneOrMore<Recipient & { data?: Partial<Data> }> } & WithData<Data>)
    | { to: OneOrMore<Recipient & { data: Partial<Data> }>; data?: Partial<Data> }
  );

/** An event that only cancels, and so needs no recipient. */
export type Cancelling<Name extends string, Data> = Occurrence<Name> & {
  to?: OneOrMore<Recipient>;
} & WithData<Data>;

/** Any event. `postroom types` writes a narrower type from your catalog. */
export type PostroomEvent = Occurrence<string> & {
  to?: OneOrMore<Recipient & { data?: object }>;
  data?: object;
};
