import { action } from '../action.ts';
import { call, get } from '../api.ts';
import { h } from '../dom.ts';
import { card, choices, field, heading, note, select } from '../parts.ts';
import { linkTo, type Screen } from '../route.ts';
import { counted, spaced } from '../words.ts';

/** What a fault does to each part of the pipeline. Every other target is a provider. */
const PARTS: Record<string, string> = {
  receipts: "A provider's receipt is lost.",
  stream: "A record of the ledger's stream is lost.",
  lanes: 'A message on its way to a lane is lost.',
  sqs: 'A send to SQS fails. The SDK tries a call up to four times.',
  ledger: 'A call to DynamoDB fails. The SDK tries a call up to four times.',
};
const PROVIDER_FAULT =
  'A send fails. After accept means that the message went, and the worker does not know it.';

function targetPicker(title: string, names: string[], chosen: string): Node {
  const options = names.map((name) => ({
    text: name,
    href: linkTo('faults', { target: name }),
    current: name === chosen,
  }));
  return card(title, choices(title, options));
}

function faultForm(target: string, modes: string[]): Node {
  const mode = select('mode', modes);
  const times = h('input', { type: 'number', min: 1, value: 1 });

  async function arm(): Promise<string> {
    if (!times.value || !times.validity.valid) {
      throw new Error('The number of times must be a whole number above 0.');
    }
    await call('POST', '/_sandbox/faults', {
      target,
      mode: mode.value,
      count: times.valueAsNumber,
    });
    return `Armed ${target}: ${spaced(mode.value)}, ${counted(times.valueAsNumber, 'time')}.`;
  }
  async function callOff(): Promise<string> {
    await call('POST', '/_sandbox/faults', { target, count: 0 });
    return `${target} has no faults now.`;
  }

  return h(
    'div',
    { class: 'filters' },
    field('Mode', mode, true),
    field('Times', times),
    action('Arm', arm, { primary: true }),
    action('Call off', callOff),
  );
}

export const faults: Screen = async ({ query }) => {
  const { modes } = await get<{ modes: Record<string, string[]> }>('/_sandbox/faults');
  const targets = Object.keys(modes);
  const target = targets.find((name) => name === query.target) ?? 'ses';
  const providers = targets.filter((name) => !PARTS[name]);
  const effect = note(PARTS[target] ?? PROVIDER_FAULT);
  return [
    heading(
      'Faults',
      'Break something, send an event, and read in its timeline how Postroom coped.',
    ),
    targetPicker('A provider', providers, target),
    targetPicker('Or a part of the pipeline', Object.keys(PARTS), target),
    card(`What happens to ${target}`, effect, faultForm(target, modes[target] ?? [])),
  ];
};
