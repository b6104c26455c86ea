/** Each thing that the evidence cannot tell, as the plan says it. */
export const DOUBTS = {
  data:
    'Whether their events hold what the new templates, keys or mapping read. ' +
    'Evidence has no event data; an event that lacks it is rejected.',
  keys:
    'Which would be duplicates or cancelled under the new dedupKey, cancelKey or cancelOn. ' +
    'Evidence has no event data.',
  added:
    'What a new type or channel would do for these recipients. ' +
    'Evidence has neither their data nor their other addresses.',
  time_zone:
    "The recipient's time zone. " +
    "Neither the evidence nor today's profile settles it, and the event may have given one.",
  choice: 'Whether the recipient had chosen about the topic by then, or only had its default.',
  complaint:
    'Whether a complaint blocks the new class. ' +
    'The masked address looks like one that has complained.',
  send_at: 'Whether the event set send_at, which replaces delay.',
  cancel:
    'Whether it had been cancelled or replaced by its new time. ' +
    'Evidence shows that only as of its real time.',
  list:
    'Whether the recipient was still on the list at its new time. ' +
    'Evidence shows that only as of its real time.',
  read: 'Whether the inbox item had been read by its new time. Evidence does not go so far.',
  frequency: 'Whether the recipient had chosen their frequency, or only had the default.',
  cause: 'Whether the event had a caused_by that mayFollow no longer lists.',
  unseen:
    'Whether the recipient could be reached and was subscribed. ' +
    'It never got as far as those rules.',
  provider: 'What the provider would have answered on the new retry steps.',
  fallback: 'Whether the other channels would have arrived before the fallback.',
  digest:
    'Which digests would have been made, and when. Their items are replayed; the digests are not.',
  count:
    'How much else the recipient had been sent. ' +
    'That rests on others that cannot be told, or on a masked address.',
  limit: 'How much else the recipient had been sent, since --limit left some notifications unread.',
  history:
    'The deployed catalog does not explain their evidence: ' +
    'an earlier catalog, an operator or an erasure decided them.',
} as const;

export type Doubt = keyof typeof DOUBTS;
