// Node strips the types itself, so there is no transformer.
export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
  testTimeout: 300_000,
  maxWorkers: 2,
  // Node never frees the modules of a finished test file.
  workerIdleMemoryLimit: '700MB',
};
