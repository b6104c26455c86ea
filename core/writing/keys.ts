// Renders the templates that make keys rather than text.

import { isObject } from '../../base/problem.ts';
import type { Content } from '../notification/model.ts';
import { type Rendered, render } from './liquid.ts';
import { type Library, newDeadline, type Reader } from './settings.ts';
import { isUnsafeNumber } from './unprintable.ts';

export const KEYS = ['dedupKey', 'cancelKey', 'groupBy'] as const;

export const MAX_KEY_LENGTH = 512;

/** A key is the same for every reader, and whatever becomes of the messages and partials. */
const NO_LIBRARY: Library = { locale: 'en', messages: {}, partials: {} };
const NO_READER: Reader = { language: 'en', timeZone: 'UTC' };

/**
 * Null, blank text and an inexact number would each give different notifications the same key. They
 * are taken out, so that they count as missing, and no filter can hide one.
 */
function withoutAmbiguousValues(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutAmbiguousValues);
  if (isObject(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, child]) => [key, withoutAmbiguousValues(child)]));
  }
  const isBlank = typeof value === 'string' && value.trim() === '';
  return value === null || isBlank || isUnsafeNumber(value) ? undefined : value;
}

/** For any template whose result says which thing is meant, such as a thread or a mailbox. */
export function renderIdentifier(source: string, variables: object, deadline: number): Rendered {
  const settings = { medium: 'key', library: NO_LIBRARY, reader: NO_READER, deadline } as const;
  const rendered = render(source, withoutAmbiguousValues(variables) as object, settings);
  if (!rendered.fault?.missing) return rendered;
  const cause = `${rendered.fault.cause}, null, empty or an unsafely large number`;
  return { fault: { ...rendered.fault, cause } };
}

export function renderKey(
  source: string,
  content: Content,
  eventId: string,
  deadline = newDeadline(),
): Rendered {
  const key = renderIdentifier(source, { ...content, event_id: eventId }, deadline);
  if (key.fault) return key;
  if (key.text.trim() === '' || key.text.length > MAX_KEY_LENGTH) {
    return { fault: { cause: `must come to between 1 and ${MAX_KEY_LENGTH} characters` } };
  }
  return key;
}
