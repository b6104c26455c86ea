// What the page asks of the console itself, and not of the API.

import { CHANNELS } from '../../channels/specs.ts';
import type { Evidence } from '../../core/api/replies.ts';
import { storyOf } from '../../core/explain/story.ts';
import type { HttpReply } from '../../sandbox/aws/protocol.ts';
import type { About } from './about.ts';
import { guardedJson } from './files.ts';

export type Target = Pick<About, 'name' | 'sandbox'>;

/** `route` is a method and a path with no query. */
export function ownRoute(route: string, body: string, target: Target): HttpReply | undefined {
  switch (route) {
    case 'GET /_console/about':
      return guardedJson(200, { ...target, channels: CHANNELS } satisfies About);
    // The rules put evidence into words, and they need Node, so the page cannot do this itself.
    case 'POST /_console/story':
      return storyIn(body);
    default:
      return undefined;
  }
}

function storyIn(body: string): HttpReply {
  try {
    return guardedJson(200, storyOf(JSON.parse(body) as Evidence));
  } catch {
    return guardedJson(422, { detail: "The body is not a notification's evidence" });
  }
}
