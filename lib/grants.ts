import { ArnFormat, Stack } from 'aws-cdk-lib';
import type { IHttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import type { IEventBus } from 'aws-cdk-lib/aws-events';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';

/** Gives the app's own roles access to Postroom. */
export class Grants {
  readonly #bus: IEventBus;
  readonly #api: IHttpApi;

  constructor(bus: IEventBus, api: IHttpApi) {
    this.#bus = bus;
    this.#api = api;
  }

  /** Lets a backend put events on the bus. */
  publish(grantee: IGrantable): Grant {
    return Grant.addToPrincipal({
      grantee,
      actions: ['events:PutEvents'],
      resourceArns: [this.#bus.eventBusArn],
    });
  }

  /**
   * Allows every `GET` of the management API: evidence and the rest, including users' profiles,
   * exports and previews.
   */
  read(grantee: IGrantable): Grant {
    return this.#invoke(grantee, 'GET');
  }

  /** Allows the whole management API. */
  operate(grantee: IGrantable): Grant {
    return this.#invoke(grantee, '*');
  }

  /**
   * The ARN names the `$default` stage. A wildcard in its place would span slashes, and so let
   * `read` match a DELETE whose path holds `/GET/v1/`.
   */
  #invoke(grantee: IGrantable, method: string): Grant {
    const routes = Stack.of(this.#api).formatArn({
      service: 'execute-api',
      resource: this.#api.apiId,
      arnFormat: ArnFormat.SLASH_RESOURCE_NAME,
      resourceName: `$default/${method}/v1/*`,
    });
    return Grant.addToPrincipal({
      grantee,
      actions: ['execute-api:Invoke'],
      resourceArns: [routes],
    });
  }
}
