import { h, put } from './dom.ts';
import { row } from './parts.ts';
import { refresh } from './route.ts';

export const toasts = h('div', { class: 'toasts', role: 'status' });

function toast(text: string, failed = false): void {
  const shown = h('div', { class: 'toast' }, text);
  put(toasts, shown);
  if (!failed) return void setTimeout(() => shown.remove(), 6000);
  shown.classList.add('failed');
  shown.append(h('button', { onclick: () => shown.remove() }, 'Dismiss'));
}

interface Question {
  title: string;
  consequence: string;
}

function agreed({ title, consequence }: Question, verb: string): Promise<boolean> {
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
  const button = h(
    'button',
    { type: 'button', class: primary ? 'primary' : ask && 'danger', onclick: run },
    verb,
  );
  async function run(click: Event): Promise<void> {
    // The second click of a double one could land on the next notification's Approve.
    if ((click as MouseEvent).detail > 1) return;
    if (ask && !(await agreed(ask, verb))) return;
    button.disabled = true;
    await work().then(toast, (error: Error) => toast(error.message, true));
    refresh();
  }
  return button;
}
