import { action } from '../action.ts';
import { call, get } from '../api.ts';
import { h } from '../dom.ts';
import { card, choices, field, heading, note, select } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, spaced } from '../words.ts';

const PARTS: Record<string, string> = {
  receipts: "A provider's receipt is lost.",
  stream: "A record of the ledger's stream is lost.",
  lanes: 'A message on its way to a lane is lost.',
  sqs: 'A send to SQS fails. The SDK tries a call up to four times.',
  ledger: 'A call to DynamoDB fails. The SDK tries a call up to four times.',
};
const PROVIDER =
  'A send fails. After accept means that the message went, and the worker does not know it.';

export const faults: Screen = async ({ query }) => {
  const { modes } = await get<{ modes: Record<string, string[]> }>('/_sandbox/faults');
  const target = Object.keys(modes).find((name) => name === query.target) ?? 'ses';
  const mode = select('mode', modes[target] ?? []);
  const count = h('input', { type: 'number', min: 1, value: 1 });
  async function arm(): Promise<string> {
    if (!count.value || !count.validity.valid)
      throw new Error('The number of times must be a whole number above 0.');
    await call('POST', '/_sandbox/faults', {
      target,
      mode: mode.value,
      count: count.valueAsNumber,
    });
    return `Armed ${target}: ${spaced(mode.value)}, ${counted(count.valueAsNumber, 'time')}.`;
  }
  const callOff = (): Promise<string> =>
    call('POST', '/_sandbox/faults', { target, count: 0 }).then(
      () => `${target} has no faults now.`,
    );
  const picker = (title: string, names: string[]): Node =>
    card(
      title,
      choices(
        title,
        names.map((text) => ({
          text,
          href: linkTo('faults', { target: text }),
          current: text === target,
        })),
      ),
    );
  return [
    heading(
      'Faults',
      'Break something, send an event, and read in its timeline how Postroom coped.',
    ),
    picker(
      'A provider',
      Object.keys(modes).filter((name) => !PARTS[name]),
    ),
    picker('Or a part of the pipeline', Object.keys(PARTS)),
    card(
      `What happens to ${target}`,
      note(PARTS[target] ?? PROVIDER),
      h(
        'div',
        { class: 'filters' },
        field('Mode', mode, true),
        field('Times', count),
        action('Arm', arm, { primary: true }),
        action('Call off', callOff),
      ),
    ),
  ];
};
