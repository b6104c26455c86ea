// Calls the routes that take a user's token.

export type GetToken = () => string | Promise<string>;

const REQUEST_TIMEOUT = 20_000;

/** An element makes a new one for each user, so a late reply cannot show one's data to the next. */
export class UserApi {
  readonly #url: string;
  readonly #getToken: GetToken;
  #token?: string;

  constructor(url: string, getToken: GetToken) {
    this.#url = url.replace(/\/+$/, '');
    this.#getToken = getToken;
  }

  /** After a 401 it asks for a new token, and tries once more. */
  async call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    let response = await this.#send(method, path, body);
    if (response.status === 401) {
      this.#token = undefined;
      response = await this.#send(method, path, body);
    }
    if (!response.ok) {
      throw new Error(`Postroom answered ${response.status}: ${await response.text()}`);
    }
    return response.status === 204 ? (undefined as Reply) : response.json();
  }

  async #send(method: string, path: string, body?: object): Promise<Response> {
    this.#token ??= await this.#getToken();
    return fetch(this.#url + path, {
      method,
      headers: {
        authorization: `Bearer ${this.#token}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      credentials: 'omit',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT),
      // A change must arrive even if the user leaves the page at once.
      ...(body && { body: JSON.stringify(body), keepalive: true }),
    });
  }
}
