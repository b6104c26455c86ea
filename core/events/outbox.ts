/** Makes an item of the app's table an outbox item. It holds the event, as JSON text. */
export const OUTBOX_ATTRIBUTE = 'postroom_event';

/** The kinds of stream whose records leave out the new item. */
export const VIEWS_WITHOUT_NEW_IMAGE = ['KEYS_ONLY', 'OLD_IMAGE'];
