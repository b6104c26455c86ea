// One message, of any channel, as its reader would get it.

import type { Preview } from '../../../core/api/replies.ts';
import { type Child, h, setChildren } from './dom.ts';
import { definitionList, note } from './parts.ts';
import { titled } from './words.ts';

/**
 * A link element or a frame can open a connection ahead of a load, which no content security policy
 * stops. So each becomes a harmless <wbr>.
 */
const withoutPreconnects = (html: string): string =>
  html.replace(/<(link|i?frame)(?=[\s/>])/gi, '<wbr');

/**
 * Makes each link ask for a new window, which the frame may not open. If the link has a target of
 * its own, ours comes first, and so wins.
 */
const withDeadLinks = (html: string): string =>
  html.replace(/<(a|area)(?=[\s/])/gi, '<$1 target="_blank"');

/**
 * The outer frame is ours, and brings the content security policy for mail. The inner one holds the
 * mail: it has no origin, and may do nothing.
 */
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
    inner.srcdoc = withDeadLinks(withoutPreconnects(html));
    parent.body.replaceChildren(inner);
  });
  return outer;
}

const plainText = (text: string): Node => h('pre', { class: 'text' }, text);

/** Kept from one message to the next, and through a template's reload. */
let preferredView = 'HTML';

/** For the name of each view, what draws it. */
type Views = Record<string, () => Child>;

/** Shows one view, with a button for each if there are several. */
function viewSwitcher(views: Views): Child {
  const names = Object.keys(views);
  const body = h('div');
  const buttons = names.map((name) => h('button', { onclick: () => choose(name) }, name));

  function choose(name: string): void {
    preferredView = name;
    show(name);
  }
  function show(name = ''): void {
    for (const button of buttons) {
      button.setAttribute('aria-pressed', `${button.textContent === name}`);
    }
    setChildren(body, views[name]?.());
  }

  show(names.includes(preferredView) ? preferredView : names[0]);
  const switcher = h('div', { class: 'choices', role: 'group', 'aria-label': 'View' }, buttons);
  return [names.length > 1 && switcher, body];
}

/** `envelope` is listed above the message. `details` get a view of their own. */
export function message(
  { from, reply_to, parts, attachments, is_example }: Omit<Preview, 'channel'>,
  envelope: Record<string, Child> = {},
  details?: Record<string, Child>,
): Node {
  const { subject, title, html, text, body, ...others } = parts;
  const headline = subject ?? title;
  const words = text ?? body;
  const otherParts = Object.entries(others).map(([name, value]) => [titled(name), value]);

  const views: Views = {};
  if (html) views.HTML = () => [mailFrame(html), note('Scripts, links and remote images are off.')];
  if (words) views.Text = () => plainText(words);
  if (html) views.Source = () => plainText(html);
  if (details) views.Details = () => definitionList(details);

  return h(
    'div',
    { class: 'message' },
    is_example &&
      note("This shows the type's example. A security message's own data is never shown."),
    headline && h('h3', {}, headline),
    definitionList({
      From: from,
      'Reply to': reply_to,
      ...envelope,
      ...Object.fromEntries(otherParts),
      Attachments: attachments.join(', '),
    }),
    viewSwitcher(views),
  );
}
