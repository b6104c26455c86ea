// An app's page that holds one component: on another origin than the API, under a strict CSP.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../lib/package-root.ts';
import { launchChromium } from '../browser.ts';

/** Call it in a `describe`. It gives a function that opens the page as the user `ana`. */
export function browserSites() {
  const [launched, visits] = [[], []];
  beforeAll(async () => launched.push(await launchChromium()));
  afterEach(async () => {
    for (const leave of visits.splice(0)) await leave();
  });
  afterAll(() => launched[0].close());

  return async (room, name, tokenRequest, options) => {
    const tokens = [];
    const files = {
      [`/${name}.js`]: ['text/javascript', readFileSync(join(PACKAGE_ROOT, 'dist', `${name}.js`))],
      // The property is set before the element is defined.
      '/app.js': [
        'text/javascript',
        `document.querySelector('postroom-${name}').getToken = () => fetch('/token').then((reply) => reply.text()); import('/${name}.js');`,
      ],
      '/app.css': [
        'text/css',
        ':root { color-scheme: light dark; font-family: system-ui } main:has(postroom-inbox) { display: flex; justify-content: space-between; align-items: center }',
      ],
    };
    const home = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><link rel="stylesheet" href="/app.css">
      <main><h1>Shop</h1><postroom-${name} url="${room.url}/"></postroom-${name}></main><script type="module" src="/app.js"></script>`;
    const policy = `default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self' ${room.url}; require-trusted-types-for 'script'`;
    const site = createServer(async (request, response) => {
      if (request.url === '/token') {
        tokens.push((await room.ok('POST', '/v1/users/ana/tokens', tokenRequest)).token);
        return response.end(tokens.at(-1));
      }
      const [type, body] = files[request.url] ?? ['text/html', home];
      response
        .writeHead(200, { 'content-type': type, 'content-security-policy': policy })
        .end(body);
    });
    await once(site.listen(0, '127.0.0.1'), 'listening');
    const context = await launched[0].newContext(options);
    visits.push(() => context.close().then(() => site.close()));
    const page = await context.newPage();
    page.setDefaultTimeout(10_000);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on(
      'console',
      (message) => /Content Security|Trusted/.test(message.text()) && errors.push(message.text()),
    );
    await page.clock.install({ time: (await room.state()).now });
    await page.goto(`http://127.0.0.1:${site.address().port}/`);
    return { page, tokens, errors };
  };
}
