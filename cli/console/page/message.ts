// One message, of any channel, as its reader would get it.
import type { Preview } from '../../../core/api/replies.ts';
import { type Child, h, put } from './dom.ts';
import { facts, note } from './parts.ts';
import { titled } from './words.ts';

/** No policy stops the connections that a link element or a frame can open ahead of a load. */
const withoutHints = (html: string): string => html.replace(/<(link|i?frame)(?=[\s/>])/gi, '<wbr');

/** A click then asks for a new window, which the frame may not open. Of two targets, the first counts. */
const withDeadLinks = (html: string): string =>
  html.replace(/<(a|area)(?=[\s/])/gi, '<$1 target="_blank"');

/** The outer frame is ours, and brings the policy for mail. The inner one has no origin, and may do nothing. */
function mailFrame(html: string): Node {
  const outer = h('iframe', {
    class: 'mail',
    title: 'The mail',
    sandbox: 'allow-same-origin',
    src: '/_console/mail',
  });
  outer.addEventListener('load', () => {
    const parent = outer.contentDocument;
    if (!parent) return;
    const inner = parent.createElement('iframe');
    inner.title = 'Its HTML';
    inner.setAttribute('sandbox', '');
    inner.srcdoc = withDeadLinks(withoutHints(html));
    parent.body.replaceChildren(inner);
  });
  return outer;
}

const plain = (text: string): Node => h('pre', { class: 'text' }, text);

/** Kept from one message to the next, and through a template's reload. */
let preferred = 'HTML';

function views(all: Record<string, (() => Child) | undefined>): Child {
  const names = Object.keys(all).filter((name) => all[name]);
  const body = h('div');
  const buttons = names.map((name) =>
    h(
      'button',
      {
        onclick: () => {
          preferred = name;
          show(name);
        },
      },
      name,
    ),
  );
  function show(name = ''): void {
    for (const button of buttons)
      button.setAttribute('aria-pressed', `${button.textContent === name}`);
    put(body, all[name]?.());
  }
  show(names.includes(preferred) ? preferred : names[0]);
  return [
    names.length > 1 &&
      h('div', { class: 'choices', role: 'group', 'aria-label': 'View' }, buttons),
    body,
  ];
}

export function message(
  { from, parts, attachments, is_example }: Omit<Preview, 'channel'>,
  envelope: Record<string, Child> = {},
  details?: Record<string, Child>,
): Node {
  const { subject, title, html, text, body, ...others } = parts;
  const words = text ?? body;
  return h(
    'div',
    { class: 'message' },
    is_example &&
      note("This shows the type's example. A security message's own data is never shown."),
    (subject ?? title) && h('h3', {}, subject ?? title),
    facts({
      From: from,
      ...envelope,
      ...Object.fromEntries(Object.entries(others).map(([name, value]) => [titled(name), value])),
      Attachments: attachments.join(', '),
    }),
    views({
      HTML: html
        ? () => [mailFrame(html), note('Scripts, links and remote images are off.')]
        : undefined,
      Text: words ? () => plain(words) : undefined,
      Source: html ? () => plain(html) : undefined,
      Details: details && (() => facts(details)),
    }),
  );
}
