import * as v from 'valibot';
import { isObject } from '../../base/problem.ts';
import { described, shaped } from '../../base/shape.ts';

// Unquoted, YAML reads {{ data.id }} as a map.
const TEMPLATE_RULE = 'must be text or { file: path }. Put quotes round text that begins with {{';
export const Template = shaped(
  v.union([
    v.string(),
    v.strictObject({ file: described('A path, relative to the catalog', v.string()) }),
  ]),
  v.custom<string | { file: string }>(
    (value) =>
      typeof value === 'string' ||
      (isObject(value) && typeof value.file === 'string' && Object.keys(value).length === 1),
    TEMPLATE_RULE,
  ),
);
export type Template = v.InferOutput<typeof Template>;

const Email = v.pipe(
  v.strictObject({
    subject: described('The subject, as a template', Template),
    text: described('The plain body. Without it, one is made from the HTML', v.optional(Template)),
    html: described('The HTML body. Values are escaped', v.optional(Template)),
  }),
  v.check(
    (email) => email.text !== undefined || email.html !== undefined,
    'needs a text or an html template',
  ),
  v.metadata({ anyOf: [{ required: ['text'] }, { required: ['html'] }] }),
);

const Note = v.strictObject({
  title: described('One line, as a template', Template),
  body: described('Plain text', v.optional(Template)),
  url: described('Where it leads: http, https, or a path', v.optional(Template)),
});

const Sms = v.strictObject({ text: described('The message', Template) });

const Fields = v.optional(
  v.record(
    v.pipe(
      v.string(),
      v.regex(/^[^{}#.]{1,100}$/, 'must be a bare name, with no #, braces or dots'),
    ),
    Template,
  ),
  {},
);

const Kakao = v.strictObject({
  templateId: described('The id that Solapi gave the approved template', v.string()),
  variables: described("A template for each of the approved template's variables", Fields),
});

const Webhook = v.strictObject({
  data: described("A template for each field of the body's data", Fields),
});

export const Channels = v.pipe(
  v.strictObject({
    email: described('The mail: a subject, and text, html or both', v.optional(Email)),
    inbox: described("An item in the app's inbox", v.optional(Note)),
    push: described("A message to each of the user's devices", v.optional(Note)),
    sms: described('A text message', v.optional(Sms)),
    kakao: described('A KakaoTalk AlimTalk message', v.optional(Kakao)),
    webhook: described("A signed call to each of the user's endpoints", v.optional(Webhook)),
  }),
  v.check((channels) => Object.values(channels).some(Boolean), 'needs at least one channel'),
  v.metadata({ minProperties: 1 }),
);

export const CHANNEL_SCHEMAS = [Channels, Email, Note, Sms, Kakao, Webhook];
