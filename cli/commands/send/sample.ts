import type { Parts } from '../../../channels/templates.ts';
import type { Api } from '../../../client/api.ts';
import { channelsOf } from '../../../core/catalog/compiled.ts';
import { renderMessage, sampleLinks } from '../../../core/catalog/render.ts';
import type { Mailing } from './mailing.ts';
import type { GoodRow } from './rows.ts';

const LINES_SHOWN = 20;

export interface Sample {
  line: number;
  to: string;
  channels: Record<string, Parts>;
}

/** The row's message on each channel, with its user's profile and sample links. */
export async function sampleOf(
  api: Api,
  { type, catalog }: Mailing,
  { line, user: given, data }: GoodRow,
): Promise<Sample> {
  const user = { ...(given.user_id && (await api.getUser(given.user_id))), ...given };
  const channels = channelsOf(type)
    .filter((channel) => type.channels[channel])
    .map((channel) => {
      const rendered = renderMessage(
        type,
        channel,
        { user, data, ...sampleLinks(type, channel) },
        catalog.timeZone,
      );
      return [
        channel,
        rendered.fault
          ? { problem: `The ${rendered.fault.part} ${rendered.fault.cause}` }
          : rendered.parts,
      ];
    });
  return {
    line,
    to: user.email ?? user.phone ?? `user ${user.user_id}`,
    channels: Object.fromEntries(channels),
  };
}

export const sampleInWords = ({ line, to, channels }: Sample): string[] => [
  `Line ${line}, to ${to}:`,
  ...Object.entries(channels).flatMap(([channel, parts]) =>
    Object.entries(parts).flatMap(([part, text]) => {
      if (text === undefined || (part === 'html' && parts.text !== undefined)) return [];
      const lines = text.trim().split(/\r?\n/);
      const shown = lines.length > LINES_SHOWN ? [...lines.slice(0, LINES_SHOWN), '…'] : lines;
      return shown.length === 1
        ? `  ${channel} ${part}: ${shown}`
        : [`  ${channel} ${part}:`, ...shown.map((one) => `    ${one}`)];
    }),
  ),
];
