import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { together } from '../../base/async.ts';
import { fault } from '../../base/fault.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { CLIENT_CONFIG } from './aws.ts';

const client = new SecretsManagerClient(CLIENT_CONFIG);

const KEPT_FOR = 5 * MINUTE;
/** A signature that fails may be from a secret just rotated, but forgeries must not each cost a call. */
const RECHECK_AFTER = 5 * SECOND;

/** A signing secret. Its current and previous values both verify, so that it can be rotated with no outage. */
export class SigningSecret {
  readonly #id: string;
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
    this.#values = (await together([this.#read('AWSCURRENT'), this.#read('AWSPREVIOUS')])).flat();
    this.#readAt = Date.now();
  }

  async #read(stage: string): Promise<string[]> {
    try {
      const { SecretString = '' } = await client.send(
        new GetSecretValueCommand({ SecretId: this.#id, VersionStage: stage }),
      );
      return [SecretString.trim()].filter(Boolean);
    } catch (error) {
      if (stage === 'AWSPREVIOUS' && (error as Error).name === 'ResourceNotFoundException')
        return [];
      throw error;
    }
  }
}

const opened = new Map<string, SigningSecret>();

export function secretValue(id: string): Promise<string> {
  const secret = opened.get(id) ?? new SigningSecret(id);
  opened.set(id, secret);
  return secret.current();
}
