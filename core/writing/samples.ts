// What stands in for a real user and real links, when a template is checked or previewed.

import { type Channel, channelSpec } from '../../channels/specs.ts';
import type { Type } from '../catalog/compiled.ts';
import type { Content } from '../notification/model.ts';
import type { Tenant } from '../people/tenant.ts';
import type { Links, Scope } from './message.ts';

/** Stands in for the profile, since that is read only at send time. */
export const SAMPLE_USER = {
  user_id: '42',
  email: 'user@example.com',
  phone: '+12025550100',
  name: 'Name',
  time_zone: 'UTC',
  locale: 'en',
};

/** It has nothing of its own, so it takes the catalog's name and data. */
export const SAMPLE_TENANT: Tenant = { id: 'tenant' };

/** About as long as a real one, for the channels that are short of room. */
const SAMPLE_TOKEN = 'token'.repeat(70);

export const SAMPLE_LEAVE_URL = 'https://example.com/l/sample';

/** It is fixed, so that a preview changes only when the catalog does. */
const SAMPLE_TIME = Date.UTC(2027, 2, 1, 12);

/** A digest does not, though its items may. */
const mayComeByList = (type: Type): boolean => type.class !== 'security' && type.when === undefined;

export function sampleLinks(type: Type, channel: Channel, token = 'sample'): Links {
  if (channelSpec(channel).isShared) return {};
  return {
    unsubscribe_url: type.topic && `https://example.com/u/${token}`,
    preferences_url: `https://example.com/p/${token}`,
    leave_url: mayComeByList(type) ? `https://example.com/l/${token}` : null,
  };
}

/** What an event gives, and the name of the type that it is for. */
export type Sample = Content & { type: string };

export const sampleOf = (type: Type, example: Content['data'], user = SAMPLE_USER): Sample => ({
  type: type.name,
  user,
  data: example,
  group: type.groupBy && 'group',
});

/** A digest gets each of `samples` as an item. Any other type has only one. */
export function sampleScope(type: Type, channel: Channel, samples: [Sample, ...Sample[]]): Scope {
  const [{ user, data, group }] = samples;
  const scope = { user, data, group, ...sampleLinks(type, channel, SAMPLE_TOKEN) };
  if (type.when === undefined) return scope;
  const leave_url = scope.leave_url === undefined ? undefined : SAMPLE_LEAVE_URL;
  const item = { eventId: 'event_id', at: SAMPLE_TIME, leave_url };
  const items = samples.map((sample) => ({ ...sample, ...item }));
  return { ...scope, items, total: items.length };
}
