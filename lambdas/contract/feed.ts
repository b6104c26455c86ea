/** What the gateway knows of each feed, by name. */
export type FeedSettings = Record<
  string,
  { kind: 'ses'; topicArns: string[] } | { kind: 'sendhq'; secret: string; header: string }
>;
