/** For the clients of the AWS SDK. */
export const CLIENT_CONFIG = {
  // The SDK waits for ever by default, and `requestTimeout` alone only logs.
  requestHandler: { requestTimeout: 2500, throwOnRequestTimeout: true },
  // Otherwise it assembles its middleware again for every call.
  cacheMiddleware: true,
};
