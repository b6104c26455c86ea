/** The stack's outputs have generated names, so the CLI finds them by these descriptions. */
export const OUTPUTS = {
  ApiUrl: "Postroom's HTTP API",
  BusName: 'The bus on which Postroom takes events',
} as const;
