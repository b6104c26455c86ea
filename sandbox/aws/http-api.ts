import type { Functions } from '../lambda/functions.ts';
import { ACCOUNT, arnOf, type Json } from '../template.ts';
import type { World } from '../world.ts';
import type { CloudWatch } from './cloudwatch.ts';
import { type HttpReply, type HttpRequest, jsonReply } from './protocol.ts';

const LAMBDA_PAYLOAD = 6 * 1024 * 1024;

interface Route {
  key: string;
  needsIam: boolean;
  pattern: RegExp;
  apiId: string;
  apiArn: string;
  functionArn: string;
}

/** API Gateway's HTTP API with payload format 2.0. IAM routes need no signature here. */
export class HttpApi {
  readonly #world: World;
  readonly #functions: Functions;
  readonly #cloudwatch: CloudWatch;
  readonly #routes: Route[];

  constructor(world: World, functions: Functions, cloudwatch: CloudWatch) {
    this.#cloudwatch = cloudwatch;
    this.#world = world;
    this.#functions = functions;
    const { resources } = world;
    const deployed = (apiId: string): boolean =>
      resources
        .all('ApiGatewayV2::Stage')
        .some(
          ({ props }) =>
            props.ApiId === apiId && props.StageName === '$default' && props.AutoDeploy,
        );
    this.#routes = resources
      .all('ApiGatewayV2::Route')
      .filter(({ props }) => deployed(props.ApiId))
      .map(({ props }) => ({
        key: props.RouteKey,
        needsIam: props.AuthorizationType === 'AWS_IAM',
        pattern: new RegExp(
          `^${props.RouteKey.replace(/\{(\w+)\+\}/, '(?<$1>.+)').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`,
          's',
        ),
        apiId: props.ApiId,
        apiArn:
          resources.all('ApiGatewayV2::Api').find(({ ref }) => ref === props.ApiId)?.arn ?? '',
        functionArn: resources
          .all('ApiGatewayV2::Integration')
          .find(({ ref }) => props.Target === `integrations/${ref}`)?.props.IntegrationUri,
      }))
      // A greedy route is tried only when no other matches.
      .sort((a, b) => Number(a.key.includes('+}')) - Number(b.key.includes('+}')));
  }

  async serve(request: HttpRequest): Promise<HttpReply> {
    const [encoded = '', query = ''] = request.path.split(/\?(.*)/s);
    const path = decode(encoded);
    if (path === undefined) return jsonReply(400, { message: 'Bad Request' });
    const route = this.#routes.find(({ pattern }) => pattern.test(`${request.method} ${path}`));
    if (!route) return jsonReply(404, { message: 'Not Found' });

    const event = JSON.stringify(this.#event(request, route, path, query));
    if (Buffer.byteLength(event) > LAMBDA_PAYLOAD)
      return jsonReply(413, { message: 'Request Entity Too Large' });
    const allowed = this.#world.iam.allowsService(
      'apigateway',
      `${route.apiArn}/$default/${route.key.replace(' ', '')}`,
      'lambda:InvokeFunction',
      route.functionArn,
    );
    if (!allowed) this.#world.complain(`The API may not invoke ${route.functionArn}`);
    const result = allowed ? await this.#functions.get(route.functionArn).invoke(event) : undefined;
    this.#cloudwatch.record(
      'AWS/ApiGateway',
      '5xx',
      [['ApiId', route.apiId]],
      Number(!result?.ok || result.value.statusCode >= 500),
    );
    if (!result?.ok) return jsonReply(500, { message: 'Internal Server Error' });
    return {
      status: result.value.statusCode,
      headers: result.value.headers ?? {},
      body: result.value.body ?? '',
    };
  }

  #event({ method, headers, body }: HttpRequest, route: Route, path: string, query: string): Json {
    const { clock, random } = this.#world;
    const parameters = new URLSearchParams(query);
    const isText = /^(text\/|application\/(json|xml|javascript))/.test(
      headers['content-type'] ?? '',
    );
    return {
      version: '2.0',
      routeKey: route.key,
      rawPath: path,
      rawQueryString: query,
      headers,
      queryStringParameters: query
        ? Object.fromEntries(
            [...parameters.keys()].map((name) => [name, parameters.getAll(name).join(',')]),
          )
        : undefined,
      pathParameters: route.pattern.exec(`${method} ${path}`)?.groups,
      requestContext: {
        accountId: ACCOUNT,
        authorizer: route.needsIam
          ? { iam: { accountId: ACCOUNT, userArn: arnOf('iam', 'user/sandbox') } }
          : undefined,
        http: { method, path, sourceIp: '127.0.0.1' },
        requestId: random.uuid(),
        routeKey: route.key,
        stage: '$default',
        timeEpoch: clock.now,
      },
      body: body.length > 0 ? body.toString(isText ? 'utf8' : 'base64') : undefined,
      isBase64Encoded: body.length > 0 && !isText,
    };
  }
}

/** An HTTP API decodes the path before it routes, %2F included. */
function decode(path: string): string | undefined {
  try {
    return decodeURIComponent(path);
  } catch {
    return undefined;
  }
}
