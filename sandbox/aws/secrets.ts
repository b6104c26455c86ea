import type { Shelf } from '../journal.ts';
import type { Random } from '../random.ts';
import type { Json } from '../template.ts';
import type { World } from '../world.ts';
import { AwsError, Invalid, type Operations } from './protocol.ts';

/** It has punctuation unless that is excluded. */
function generate({ PasswordLength = 32, ExcludePunctuation }: Json, random: Random): string {
  const base64 = random.bytes(2 * PasswordLength).toString('base64');
  const punctuation = ExcludePunctuation ? '' : '!"';
  return (punctuation + base64.replace(/\W/g, '')).slice(0, PasswordLength);
}

export class Secrets {
  readonly #versions: Shelf<{ AWSCURRENT: string; AWSPREVIOUS?: string }>;

  constructor({ resources, journal, random }: World) {
    this.#versions = journal.shelf('secrets');
    for (const { arn, props } of resources.all('SecretsManager::Secret')) {
      const value = generate(props.GenerateSecretString, random);
      if (!this.#versions.has(arn)) this.put(arn, value);
    }
  }

  current(arn: string): string | undefined {
    return this.#versions.get(arn)?.AWSCURRENT;
  }

  put(arn: string, value: string): void {
    this.#versions.set(arn, { AWSCURRENT: value, AWSPREVIOUS: this.current(arn) });
  }

  /** Replaces a secret's history, so that no earlier value verifies. */
  reset(arn: string, values: string[]): void {
    this.#versions.delete(arn);
    for (const value of values) this.put(arn, value);
  }

  readonly operations: Operations = {
    GetSecretValue: ({ SecretId, VersionStage = 'AWSCURRENT' }, authorize) => {
      authorize('secretsmanager:GetSecretValue', SecretId);
      const SecretString = this.#versions.get(SecretId)?.[VersionStage as 'AWSCURRENT'];
      if (SecretString === undefined) {
        throw new AwsError(
          'ResourceNotFoundException',
          "Secrets Manager can't find the specified secret value",
        );
      }
      return { ARN: SecretId, SecretString, VersionStages: [VersionStage] };
    },

    PutSecretValue: ({ SecretId, SecretString }, authorize) => {
      authorize('secretsmanager:PutSecretValue', SecretId);
      if (!this.#versions.has(SecretId)) {
        throw new Invalid(
          'ResourceNotFoundException',
          "Secrets Manager can't find the specified secret",
        );
      }
      this.put(SecretId, String(SecretString));
      return { ARN: SecretId, VersionStages: ['AWSCURRENT'] };
    },
  };
}
