// What the evidence says of a recipient's lists, reading and frequency, at a time of the replay.

import { digestsFor } from '../../../core/catalog/compiled.ts';
import type { Frequencies } from '../../../core/people/preferences.ts';
import type { Facts } from '../../../core/policy/facts.ts';
import { waitsToBeRead } from '../../../core/policy/rules/unless-read.ts';
import type { Doubt } from './doubts.ts';
import { inputOf, recorded } from './evidence.ts';
import type { Case } from './facts.ts';

interface AudienceFacts extends Pick<Facts, 'hasLeftLists' | 'readAt'> {
  frequencies?: Frequencies;
  unknown: Doubt[];
}

export function audienceFactsOf({ evidence, old, type }: Case, now: number): AudienceFacts {
  const decidedAt = recorded(evidence)?.at ?? now;
  const unknown: Doubt[] = [];

  // One who was on the list then was on it before, and one who had left is taken to stay away.
  const hasLeftLists = evidence.reason === 'left_list';
  const isBeyondEvidence = hasLeftLists ? now < decidedAt : now > decidedAt;
  if (evidence.list !== null && isBeyondEvidence) unknown.push('list');

  const isHeldBack = waitsToBeRead(type, evidence.channel);
  const seenReadAt = Date.parse(inputOf(evidence, 'read_at') ?? '');
  const isKnownUnread = old.unlessRead !== undefined && now <= decidedAt;
  if (isHeldBack && Number.isNaN(seenReadAt) && !isKnownUnread) unknown.push('read');
  const readAt = isHeldBack && seenReadAt <= now ? seenReadAt : undefined;

  // Nobody can have chosen a frequency under a catalog that had none.
  const frequency = inputOf(evidence, 'frequency');
  const [oldDefault, newDefault] = [old, type].map((one) => one.frequencies?.[0]?.name);
  const mayBeOldDefault = frequency === oldDefault && oldDefault !== newDefault;
  const isGoverned = type.into === undefined && digestsFor(type, evidence.channel).length > 0;
  if (isGoverned && oldDefault && (!frequency || mayBeOldDefault)) unknown.push('frequency');
  const frequencies = type.topic && frequency ? { [type.topic.name]: frequency } : undefined;

  return { hasLeftLists, readAt, frequencies, unknown };
}
