/** In order of priority. Each class has a lane of the same name. */
export const CLASSES = ['security', 'transactional', 'marketing', 'digest'] as const;
export type Class = (typeof CLASSES)[number];

export const isBulk = (klass: Class): boolean => klass === 'marketing' || klass === 'digest';

/** Events and receipts travel on two tracks, so that no backlog stands before security mail. */
export type Track = 'security' | 'standard';
