import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { ChannelSpec } from '../channel.ts';
import type { Excess, Parts } from '../templates.ts';
import { Template } from '../templates.ts';

/** The alphabet of GSM 03.38. With any other character a message goes as UCS-2, and holds less. */
const GSM = /^[\n\r -_a-z£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà{|}~€\f]*$/;
const COUNT_TWICE_IN_GSM = /[\^{}\\[\]~|€\f]/g;

const MOST_IN_GSM = 1530;
const MOST_IN_UCS2 = 630;

function measure(text: string): { length: number; most: number } {
  if (!GSM.test(text)) return { length: text.length, most: MOST_IN_UCS2 };
  const doubled = text.match(COUNT_TWICE_IN_GSM) ?? [];
  return { length: text.length + doubled.length, most: MOST_IN_GSM };
}

function excessIn({ text }: Parts): Excess | undefined {
  if (!text) return { part: 'text', cause: 'comes to nothing' };
  const { length, most } = measure(text);
  if (length <= most) return undefined;
  const cause = `comes to ${length} characters, and an SMS in that alphabet holds ${most}`;
  return { part: 'text', cause };
}

export const sms = {
  description: 'A text message',
  label: 'Text messages',
  templates: v.strictObject({ text: described('The message', Template) }),
  reaches: 'phone',
  quietHours: 'bulk',
  retries: 'prompt',
  excessIn,
} as const satisfies ChannelSpec;
