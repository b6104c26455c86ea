import { contract, refusal } from './contract.ts';

const clause = contract(['moto'], { secret: true });
const read = ({ secrets, SecretId }, VersionStage) =>
  secrets.getSecretValue({ SecretId, VersionStage });
const rotate = ({ secrets, SecretId }, SecretString) =>
  secrets.putSecretValue({ SecretId, SecretString });
const stages = async (aws) => [
  (await read(aws, 'AWSCURRENT')).SecretString,
  (await read(aws, 'AWSPREVIOUS')).SecretString,
];

clause('a new secret has a current value and no previous one', async (aws) => {
  expect(await read(aws)).toMatchObject({
    ARN: aws.SecretId,
    SecretString: expect.stringMatching(/./),
    VersionStages: ['AWSCURRENT'],
  });
  expect((await refusal(read(aws, 'AWSPREVIOUS'))).name).toBe('ResourceNotFoundException');
});

clause('each new value makes the current one previous, and retires the one before', async (aws) => {
  const first = (await read(aws)).SecretString;
  await rotate(aws, 'second');
  expect(await stages(aws)).toEqual(['second', first]);
  await rotate(aws, 'third');
  expect(await stages(aws)).toEqual(['third', 'second']);
});

clause('a secret that does not exist can be neither read nor written', async (aws) => {
  const absent = { ...aws, SecretId: 'absent' };
  expect((await refusal(read(absent))).name).toBe('ResourceNotFoundException');
  expect((await refusal(rotate(absent, 'value'))).name).toBe('ResourceNotFoundException');
});
