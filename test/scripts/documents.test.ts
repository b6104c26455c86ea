import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import Ajv from 'ajv';
import * as v from 'valibot';
import { parse } from 'yaml';
import { CatalogSchema } from '../../core/catalog/schema.ts';
import { catalogJsonSchema, DOCUMENTS } from '../../scripts/documents.ts';
import { jsonSchemaOf } from '../../scripts/json-schema.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

/** Every key of every object in a document, with its schema. */
const keysIn = (node) =>
  node && typeof node === 'object'
    ? [
        ...(node.type && node.properties ? Object.entries(node.properties) : []),
        ...Object.values(node).flatMap(keysIn),
      ]
    : [];

describe.each(Object.entries(DOCUMENTS))('%s', (path, make) => {
  test('it is up to date', () => {
    const fresh = isDeepStrictEqual(JSON.parse(read(path)), JSON.parse(JSON.stringify(make())));
    expect(fresh ? undefined : `${path} is stale. Run: npm run documents`).toBeUndefined();
  });

  test('every key has a type', () => {
    const keys = keysIn(make());
    expect(keys.length).toBeGreaterThan(50);
    expect(keys.filter(([, key]) => !(key.type || key.$ref || key.anyOf || key.const))).toEqual([]);
  });
});

test('a check that is only code stops the generator', () => {
  expect(() => jsonSchemaOf(v.object({ id: v.custom(() => true) }), 'draft-07')).toThrow(
    '"custom"',
  );
});

describe("the catalog's schema", () => {
  const fits = new Ajv({ allowUnionTypes: true }).compile(catalogJsonSchema());
  function exampleWith(path, value) {
    const catalog = parse(read('example/catalog.yaml'));
    const keys = path.split('.');
    const last = keys.pop();
    const parent = keys.reduce((node, key) => node[key], catalog);
    if (value === undefined) delete parent[last];
    else parent[last] = value;
    return catalog;
  }

  test('every key is described, and none that is refused for now is offered', () => {
    const keys = keysIn(catalogJsonSchema());
    expect(keys.filter(([, { description }]) => !description).map(([name]) => name)).toEqual([]);
    expect(keys.filter(([, key]) => key.not)).toEqual([]);
  });

  test.each([
    ['timeZone', 'UTC'],
    ['digests', null],
    ['types.cart_reminder.quietHours', false],
    ['types.cart_reminder.frequencyCap', { limit: 1, per: '2 hours' }],
    ['types.order_paid.layout', false],
  ])('the example passes with %s: %j', (path, value) => {
    const catalog = exampleWith(path, value);
    expect([v.is(CatalogSchema, catalog), fits(catalog), fits.errors]).toEqual([true, true, null]);
  });

  test.each([
    ['from', undefined],
    ['timezone', 'UTC'],
    ['topics.offers.subscribedByDefault', 'no'],
    ['topics.no spaces', { label: 'x', subscribedByDefault: true }],
    ['types.order_paid.class', 'promo'],
    ['types.order_paid.event', 'order.*'],
    ['types.order_paid.example', []],
    ['types.order_paid.dedupeKey', 'x'],
    ['types.order_paid.critical', 'yes'],
    ['types.order_paid.channels.sms', { body: 'x' }],
    ['types.order_paid.channels.email.html', undefined],
    ['types.order_paid.channels.email.subject', { '{ data.id }': null }],
    ['types.order_shipped.channels.email.subject', undefined],
    ['types.cart_reminder.delay', 30],
    ['types.cart_reminder.delay', '30'],
    ['types.cart_reminder.quietHours', true],
    ['types.cart_reminder.frequencyCap', { limit: 0, per: '1d' }],
    ['digests.daily_replies.when.window', '5m'],
  ])('it refuses %s: %j, as synth does', (path, value) => {
    const catalog = exampleWith(path, value);
    expect([v.is(CatalogSchema, catalog), fits(catalog)]).toEqual([false, false]);
  });
});
