import { type Cipheriv, createCipheriv, createHash } from 'node:crypto';

const ZEROS = Buffer.alloc(4096);

/** A repeatable stream of random bytes: AES in counter mode, keyed by the seed. */
export class Random {
  readonly #cipher: Cipheriv;
  #pool = Buffer.alloc(0);

  constructor(seed: string) {
    const key = createHash('sha256').update(seed).digest();
    this.#cipher = createCipheriv('aes-256-ctr', key, Buffer.alloc(16));
  }

  bytes = (count: number): Buffer => {
    while (this.#pool.length < count) {
      this.#pool = Buffer.concat([this.#pool, this.#cipher.update(ZEROS)]);
    }
    const taken = this.#pool.subarray(0, count);
    this.#pool = this.#pool.subarray(count);
    return taken;
  };

  fraction = (): number => this.bytes(6).readUIntBE(0, 6) / 2 ** 48;

  /** Version 4, which fixes two of the digits. */
  uuid = (): string => {
    const digits = this.bytes(16).toString('hex');
    return digits.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, '$1-$2-4$3-8$4-$5');
  };
}
