import { RemovalPolicy, Validations } from 'aws-cdk-lib';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';

/**
 * Sixty-four letters and digits are also base64 for 48 bytes, which is what Standard Webhooks wants
 * after `whsec_`.
 */
const LENGTH = 64;

interface SecretProps {
  /** Its description in Secrets Manager. */
  use: string;
  /** For cdk-nag, which asks that every secret be rotated. */
  whyNotRotated: string;
}

export function generateSecret(
  scope: Construct,
  id: string,
  { use, whyNotRotated }: SecretProps,
): ISecret {
  const secret = new Secret(scope, id, {
    description: `Postroom: ${use}`,
    generateSecretString: { passwordLength: LENGTH, excludePunctuation: true },
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });
  Validations.of(secret).acknowledge({ id: 'AwsSolutions-SMG4', reason: whyNotRotated });
  return secret;
}
