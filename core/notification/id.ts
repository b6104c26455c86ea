import { hash } from '../../base/hash.ts';

/** The same for every repeat of an event, which is all that deduplication is. */
export const notificationId = (...identity: string[]): string => `ntf_${hash(...identity)}`;

export const isNotificationId = (text: string): boolean => /^ntf_[0-9a-f]{32}$/.test(text);
