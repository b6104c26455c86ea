// Runs a command with dummy credentials and a closed loopback endpoint, so that it cannot reach an
// AWS account.
import { spawnSync } from 'node:child_process';

const env = {
  ...process.env,
  AWS_ACCESS_KEY_ID: 'offline',
  AWS_SECRET_ACCESS_KEY: 'offline',
  AWS_SESSION_TOKEN: undefined,
  AWS_PROFILE: undefined,
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
  CDK_DISABLE_VERSION_CHECK: 'true',
  TZ: 'UTC',
};
const { status } = spawnSync(process.execPath, process.argv.slice(2), { env, stdio: 'inherit' });
process.exit(status ?? 1);
