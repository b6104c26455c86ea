import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { ChannelSpec } from '../channel.ts';
import { TemplateMap } from '../templates.ts';

export const webhook = {
  description: "A signed call to each of the user's endpoints",
  label: 'Webhooks',
  templates: v.strictObject({
    data: described("A template for each field of the body's data", TemplateMap),
  }),
  maps: ['data'],
  reaches: 'endpoints',
  quietHours: 'bulk',
  retries: 'patient',
  keepsWhitespace: true,
} as const satisfies ChannelSpec;
