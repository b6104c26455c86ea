import type { APIGatewayProxyEventV2WithIAMAuthorizer } from 'aws-lambda';
import type { Request } from '../runtime/http.ts';

/** The IAM principal that signed the request. */
export const callerOf = (request: Request): string =>
  (request as APIGatewayProxyEventV2WithIAMAuthorizer).requestContext.authorizer.iam.userArn;
