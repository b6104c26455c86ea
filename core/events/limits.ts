// What the client shares with the functions. It imports nothing, so that the client stays small.
export const MAX_EVENT_BYTES = 256 * 1024;

/** EventBridge's limit for a `detail-type`. */
export const MAX_EVENT_TYPE_LENGTH = 128;

/** The source of the client's events, which have Postroom's shape whatever the catalog maps. */
export const CLIENT_SOURCE = 'postroom.client';

/** The code of a problem that stopped nothing: the event was accepted without the field. */
export const LEFT_OUT = 'left_out';

export const isRefusal = ({ code }: { code: string }): boolean => code !== LEFT_OUT;

/** How many of an event's notifications the API shows. It keeps a reply under Lambda's 6 MB. */
export const MOST_NOTIFICATIONS_SHOWN = 2000;
