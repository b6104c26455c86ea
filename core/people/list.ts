// A list is a set of users that an event can be sent to, such as the watchers of an issue.

import * as v from 'valibot';
import { shaped } from '../../base/shape.ts';
import { Id } from './user.ts';

/** It is a step of a route's path, and API Gateway decodes that before it routes. */
export const ListName = shaped(
  v.union([
    v.pipe(v.string(), v.regex(/^[^/?]*[^/?\s][^/?]*$/), v.maxLength(255)),
    v.pipe(v.number(), v.safeInteger()),
  ]),
  v.pipe(
    Id,
    v.check((name) => !/[/?]/.test(name), 'must not have / or ? in it'),
  ),
);

/** Each tenant has lists of its own. */
export interface List {
  name: string;
  tenant?: string;
}

export interface Member {
  userId: string;
  joinedAt: number;
}
