import { printable } from '../rows/text.ts';

const WIDTH = 24;

/** Standard error: notes always, and beneath them a bar if it is a terminal. */
export class Progress {
  readonly #out: NodeJS.WriteStream;

  constructor(out: NodeJS.WriteStream) {
    this.#out = out;
  }

  note(text: string): void {
    this.clear();
    this.#out.write(`${printable(text)}\n`);
  }

  /** With no `share`, the total is not known. */
  show(rows: number, bad: number, share?: number): void {
    if (!this.#out.isTTY) return;
    const bar =
      share === undefined
        ? ''
        : `[${'#'.repeat(share * WIDTH).padEnd(WIDTH, '.')}] ${Math.floor(share * 100)}%  `;
    this.clear();
    this.#out.write(`${bar}${rows.toLocaleString('en')} rows, ${bad.toLocaleString('en')} bad`);
  }

  clear(): void {
    if (this.#out.isTTY) this.#out.write('\r\x1b[K');
  }
}
