/** The construct's stack outputs have generated names, so the CLI finds them by their descriptions. */
export const OUTPUTS = {
  ApiUrl: "Postroom's HTTP API",
  BusName: 'The bus on which Postroom takes events',
} as const;
