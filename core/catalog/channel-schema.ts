// What a type or digest writes under `channels`.

import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { CHANNEL_SPECS } from '../../channels/list.ts';
import type { Channel } from '../../channels/specs.ts';
import { CHANNELS, channelSpec } from '../../channels/specs.ts';

type ChannelEntries = {
  [Name in Channel]: v.OptionalSchema<(typeof CHANNEL_SPECS)[Name]['templates'], undefined>;
};

const entries = Object.fromEntries(
  CHANNELS.map((channel) => {
    const { description, templates } = channelSpec(channel);
    return [channel, described(description, v.optional(templates))];
  }),
) as ChannelEntries;

export const Channels = v.pipe(
  v.strictObject(entries),
  v.check((channels) => Object.values(channels).some(Boolean), 'needs at least one channel'),
  v.metadata({ minProperties: 1 }),
);
