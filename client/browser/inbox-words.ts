// The words that <postroom-inbox> shows: its labels, and the age of an item.

export const LABELS = {
  title: 'Notifications',
  unreadCount: '{count} unread',
  markRead: 'Mark as read',
  markAllRead: 'Mark all as read',
  loadMore: 'Load more',
  loading: 'Loading…',
  empty: 'Nothing here yet',
  error: 'Something went wrong.',
  retry: 'Try again',
};
export type Labels = typeof LABELS;

const MINUTE = 60_000;

/** Such as "now" or "5 minutes ago". After a day, it is the date. */
export function ago(time: Date, language: string | undefined): string {
  const minutes = Math.max(0, Math.floor((Date.now() - time.getTime()) / MINUTE));
  const hours = Math.floor(minutes / 60);
  const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
  if (minutes === 0) return relative.format(0, 'second');
  if (minutes < 60) return relative.format(-minutes, 'minute');
  if (hours < 24) return relative.format(-hours, 'hour');
  return time.toLocaleDateString(language, { dateStyle: 'medium' });
}

export function languageOf(element: Element): string | undefined {
  // Pages do write `lang="en_US"`, which `Intl` refuses.
  const tag = element.closest('[lang]')?.getAttribute('lang')?.replaceAll('_', '-');
  try {
    return Intl.getCanonicalLocales(tag)[0];
  } catch {
    return undefined;
  }
}
