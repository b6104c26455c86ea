import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { together } from '../../base/async.ts';
import { fault } from '../../base/fault.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { CLIENT_CONFIG } from './aws.ts';

const client = new SecretsManagerClient(CLIENT_CONFIG);

const KEPT_FOR = 5 * MINUTE;

/**
 * A signature that fails may be from a secret that was just rotated, so the secret is read again.
 * But not within this time of the last read, or each forgery would cost a call.
 */
const RECHECK_AFTER = 5 * SECOND;

/** Its current and previous values both verify, so that it can be rotated with no outage. */
export class SigningSecret {
  readonly #id: string;
  /** The current value, and then the previous one. */
  #values: string[] = [];
  #reading?: Promise<void>;
  #readAt = Number.NEGATIVE_INFINITY;

  constructor(id: string) {
    this.#id = id;
  }

  async verifies(check: (value: string) => boolean): Promise<boolean> {
    const age = Date.now() - this.#readAt;
    if (age < KEPT_FOR && this.#values.some(check)) return true;
    if (age < RECHECK_AFTER) return false;
    await this.#refresh();
    return this.#values.some(check);
  }

  async current(): Promise<string> {
    if (Date.now() - this.#readAt >= KEPT_FOR) await this.#refresh();
    const [value] = this.#values;
    if (!value) throw fault('SecretIsEmpty');
    return value;
  }

  /** The records of one batch share a read. */
  #refresh(): Promise<void> {
    this.#reading ??= this.#readBoth().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #readBoth(): Promise<void> {
    const values = await together([this.#read('AWSCURRENT'), this.#read('AWSPREVIOUS')]);
    this.#values = values.filter((value) => value !== '');
    this.#readAt = Date.now();
  }

  /** Empty if there is no such value. */
  async #read(stage: 'AWSCURRENT' | 'AWSPREVIOUS'): Promise<string> {
    try {
      const command = new GetSecretValueCommand({ SecretId: this.#id, VersionStage: stage });
      const { SecretString = '' } = await client.send(command);
      return SecretString.trim();
    } catch (error) {
      const isMissing = (error as Error).name === 'ResourceNotFoundException';
      if (isMissing && stage === 'AWSPREVIOUS') return '';
      throw error;
    }
  }
}

const opened = new Map<string, SigningSecret>();

/** The current value of any secret, cached as a signing secret's is. */
export function secretValue(id: string): Promise<string> {
  const secret = opened.get(id) ?? new SigningSecret(id);
  opened.set(id, secret);
  return secret.current();
}
