import * as v from 'valibot';
import { described } from '../../base/shape.ts';
import type { ChannelSpec } from '../channel.ts';
import type { Excess, Parts } from '../templates.ts';
import { partsOfMap, TemplateMap, tooLong } from '../templates.ts';

const MOST_CHARACTERS = 1000;

/** The approved template's own text is at Kakao, so only the variables can be counted. */
function excessIn(parts: Parts): Excess | undefined {
  const variables = Object.values(partsOfMap(parts, 'variables'));
  const { length } = [...variables.join('')];
  if (length <= MOST_CHARACTERS) return undefined;
  return tooLong(parts, `${length} characters`, `kakao holds ${MOST_CHARACTERS}`);
}

export const kakao = {
  description: 'A KakaoTalk AlimTalk message',
  label: 'KakaoTalk',
  templates: v.strictObject({
    templateId: described('The id that Solapi gave the approved template', v.string()),
    variables: described("A template for each of the approved template's variables", TemplateMap),
  }),
  maps: ['variables'],
  reaches: 'phone',
  countries: ['KR'],
  quietHours: 'bulk',
  retries: 'prompt',
  excessIn,
} as const satisfies ChannelSpec;
