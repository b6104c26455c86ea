import { RemovalPolicy, Validations } from 'aws-cdk-lib';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';

/** Sixty-four letters and digits are also base64 for 48 bytes, which is what Standard Webhooks wants after `whsec_`. */
export function generateSecret(
  scope: Construct,
  id: string,
  use: string,
  whyNotRotated: string,
): ISecret {
  const secret = new Secret(scope, id, {
    description: `Postroom: ${use}`,
    generateSecretString: { passwordLength: 64, excludePunctuation: true },
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
  });
  Validations.of(secret).acknowledge({ id: 'AwsSolutions-SMG4', reason: whyNotRotated });
  return secret;
}
