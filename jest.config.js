// Node strips the types itself, so there is no transformer.
export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: {},
  extensionsToTreatAsEsm: ['.ts'],
  testTimeout: 120_000,
  maxWorkers: 2,
};
