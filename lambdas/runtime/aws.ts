/** The SDK waits for ever by default, and `requestTimeout` alone only logs. */
export const CLIENT_CONFIG = { requestHandler: { requestTimeout: 2500, throwOnRequestTimeout: true } };
