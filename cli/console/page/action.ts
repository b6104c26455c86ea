// Buttons that change something, with the question before and the toast after.

import { h, setChildren } from './dom.ts';
import { row } from './parts.ts';
import { refresh } from './route.ts';

export const toasts = h('div', { class: 'toasts', role: 'status' });

const TOAST_SHOWN_FOR = 6000;

function showSuccess(text: string): void {
  const toast = h('div', { class: 'toast' }, text);
  setChildren(toasts, toast);
  setTimeout(() => toast.remove(), TOAST_SHOWN_FOR);
}

function showFailure(error: Error): void {
  const dismiss = h('button', { onclick: () => toast.remove() }, 'Dismiss');
  const toast: HTMLElement = h('div', { class: 'toast failed' }, error.message, dismiss);
  setChildren(toasts, toast);
}

interface Question {
  title: string;
  consequence: string;
}

function askToConfirm({ title, consequence }: Question, verb: string): Promise<boolean> {
  const dialog: HTMLDialogElement = h(
    'dialog',
    { 'aria-labelledby': 'question' },
    h('h2', { id: 'question' }, title),
    h('p', {}, consequence),
    row(
      h('button', { autofocus: true, onclick: () => dialog.close() }, 'Go back'),
      h('button', { class: 'primary danger', onclick: () => dialog.close('yes') }, verb),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    }),
  );
}

/** A button that changes something. `work` gives the words for what it did. */
export function action(
  verb: string,
  work: () => Promise<string>,
  { primary, ask }: { primary?: boolean; ask?: Question } = {},
): HTMLButtonElement {
  const button = h('button', { type: 'button', onclick: run }, verb);
  if (primary) button.className = 'primary';
  else if (ask) button.className = 'danger';

  async function run(click: Event): Promise<void> {
    // The second click of a double one could land on the next notification's Approve.
    const isRepeatClick = (click as MouseEvent).detail > 1;
    if (isRepeatClick) return;
    if (ask && !(await askToConfirm(ask, verb))) return;
    button.disabled = true;
    await work().then(showSuccess, showFailure);
    refresh();
  }
  return button;
}
