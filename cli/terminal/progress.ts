import { printable } from '../rows/text.ts';

const WIDTH = 24;
const ERASE_LINE = '\r\x1b[K';

function barFor(share: number): string {
  const filled = '#'.repeat(share * WIDTH);
  return `[${filled.padEnd(WIDTH, '.')}] ${Math.floor(share * 100)}%  `;
}

/** Writes notes to standard error and, if that is a terminal, keeps a progress bar beneath them. */
export class Progress {
  readonly #out: NodeJS.WriteStream;

  constructor(out: NodeJS.WriteStream) {
    this.#out = out;
  }

  note(text: string): void {
    this.clear();
    this.#out.write(`${printable(text)}\n`);
  }

  /** `share` is how much is done, from 0 to 1. Without it there are only the counts. */
  show(rows: number, bad: number, share?: number): void {
    if (!this.#out.isTTY) return;
    const bar = share === undefined ? '' : barFor(share);
    this.clear();
    this.#out.write(`${bar}${rows.toLocaleString('en')} rows, ${bad.toLocaleString('en')} bad`);
  }

  clear(): void {
    if (this.#out.isTTY) this.#out.write(ERASE_LINE);
  }
}
