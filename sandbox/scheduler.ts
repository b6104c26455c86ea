import { setImmediate as nextTurn } from 'node:timers/promises';

export class Timer {
  readonly at: number;
  readonly order: number;
  run: (() => void) | undefined;

  constructor(at: number, order: number, run: () => void) {
    this.at = at;
    this.order = order;
    this.run = run;
  }

  cancel(): void {
    this.run = undefined;
  }
}

const before = (a: Timer, b: Timer): boolean => a.at < b.at || (a.at === b.at && a.order < b.order);

/**
 * The sandbox's one clock. Everything that waits, in a function or in a service, waits on a timer here.
 * Nothing does real I/O, so one turn of Node's event loop finishes all that a timer set off, and a run repeats exactly.
 */
export class Scheduler {
  now: number;
  #target: number;
  #heap: Timer[] = [];
  #count = 0;
  #holds = 0;
  #pumping?: Promise<void>;
  #stopped = false;

  readonly #realWork = new Set<Promise<unknown>>();

  constructor(now: number) {
    this.now = now;
    this.#target = now;
  }

  after(delay: number, run: () => void): Timer {
    const timer = new Timer(this.now + Math.max(0, Math.round(delay)), this.#count++, run);
    const heap = this.#heap;
    let index = heap.length;
    for (
      let parent = heap[(index - 1) >> 1];
      parent && before(timer, parent);
      parent = heap[(index - 1) >> 1]
    ) {
      heap[index] = parent;
      index = (index - 1) >> 1;
    }
    heap[index] = timer;
    return timer;
  }

  /** Runs all that falls due in the next `milliseconds`, and resolves when nothing is left to do then. */
  advance(milliseconds: number): Promise<void> {
    this.#target = Math.max(this.#target, this.now) + milliseconds;
    this.#pumping ??= this.#pump();
    return this.#pumping;
  }

  /** Lets time pass, but only as far as `work` needs. A request must be answered even while the clock stands still. */
  async until<T>(work: Promise<T>): Promise<T> {
    this.#holds++;
    void this.advance(0);
    try {
      return await work;
    } finally {
      this.#holds--;
    }
  }

  /** Keeps the clock still until `work` is done. For what takes Node a turn of its event loop. */
  instantly<T>(work: Promise<T>): Promise<T> {
    const done: Promise<unknown> = Promise.allSettled([work]).then(() =>
      this.#realWork.delete(done),
    );
    this.#realWork.add(done);
    return work;
  }

  /** Lets whatever the last timer began run until it needs the clock again. */
  async #settle(): Promise<void> {
    await nextTurn();
    while (this.#realWork.size > 0) {
      await Promise.all(this.#realWork);
      await nextTurn();
    }
  }

  stop(): void {
    this.#stopped = true;
  }

  async #pump(): Promise<void> {
    await this.#settle();
    for (
      let next = this.#heap[0];
      next && !this.#stopped && (next.at <= this.#target || this.#holds > 0);
      next = this.#heap[0]
    ) {
      this.#removeFirst();
      if (!next.run) continue;
      this.now = next.at;
      next.run();
      await this.#settle();
    }
    this.now = Math.max(this.now, this.#target);
    this.#pumping = undefined;
  }

  #removeFirst(): void {
    const heap = this.#heap;
    const last = heap.pop();
    if (!last || heap.length === 0) return;
    let index = 0;
    for (;;) {
      const [left, right] = [heap[2 * index + 1], heap[2 * index + 2]];
      const child = left && right && before(right, left) ? right : left;
      if (!child || !before(child, last)) break;
      heap[index] = child;
      index = 2 * index + (child === left ? 1 : 2);
    }
    heap[index] = last;
  }
}
