import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { ChannelSpec } from '../channel.ts';
import { Template } from '../templates.ts';

const Templates = v.pipe(
  v.strictObject({
    subject: described('The subject, as a template', Template),
    text: described('The plain body. Without it, one is made from the HTML', v.optional(Template)),
    html: described('The HTML body. Values are escaped', v.optional(Template)),
  }),
  v.check(
    ({ text, html }) => text !== undefined || html !== undefined,
    'needs a text or an html template',
  ),
  v.metadata({ anyOf: [{ required: ['text'] }, { required: ['html'] }] }),
);

export const email = {
  description: 'The mail: a subject, and text, html or both',
  label: 'Email',
  templates: Templates,
  reaches: 'email',
  quietHours: 'bulk',
  retries: 'by_class',
  keepsWhitespace: true,
} as const satisfies ChannelSpec;
