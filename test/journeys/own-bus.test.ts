// A company's own bus, with events that were not written for Postroom.
import { emailType, PLAIN, stackOf, start, user } from './room.ts';

const types = {
  ...PLAIN,
  shipped: emailType('Order Shipped', 'transactional', {
    example: { shipment: { carrier: 'DHL' } },
    channels: {
      email: {
        subject: 'By {{ data.shipment.carrier }}',
        text: 'For {{ user.name | default: "you" }}.',
      },
    },
  }),
  nudge: emailType('CartChanged', 'transactional', {
    delay: '1h',
    cancelKey: '{{ data.cart }}',
    cancelOn: ['CartClosed'],
    example: { cart: 1 },
  }),
};
const events = {
  'Order Shipped': {
    source: 'shop.orders',
    event_id: 'shipment.id',
    to: { user_id: 'customer.id', email: 'customer.emails[0]', name: 'customer.name' },
  },
  CartChanged: { event_id: 'id', to: { email: 'email' }, campaign: 'origin' },
  CartClosed: { source: ['shop.carts', 'shop.orders'], event_id: 'id' },
};
const [shared, own] = [
  stackOf(types, { catalog: { events }, bus: 'default' }),
  stackOf(types, { catalog: { events } }),
];
const shipped = (id, customer = { id: 42, emails: ['a@example.com'], name: 'A' }) => ({
  shipment: { id, carrier: 'UPS' },
  customer,
  to: 'Seoul',
  event_type: 'x',
});
const fromShop = { Source: 'shop.orders' };

test('an existing event sends one mail, with its whole detail as data', async () => {
  const room = await start(shared);
  for (const _ of [1, 2]) await room.put('Order Shipped', shipped('s1'), fromShop);
  await room.advance();
  expect(await room.sent()).toMatchObject([
    { to: 'a@example.com', subject: 'By UPS', text: 'For A.' },
  ]);
  expect(await room.evidence('s1')).toMatchObject({ user_id: '42', source_event: 'Order Shipped' });
});

test('other traffic on the bus never reaches Postroom, while catalog events of both tracks do', async () => {
  const room = await start(shared);
  await room.put('InvoicePaid', {});
  await room.put('Order Shipped', shipped('s2'), { Source: 'warehouse' });
  await room.put('transactional', { event_id: 'loop', to: user('c') }, { Source: 'postroom' });
  for (const klass of ['security', 'transactional']) await room.emit(klass, user('b'));
  expect((await room.sent()).map(({ subject }) => subject)).toEqual(['security', 'transactional']);
  expect(await room.state()).toMatchObject({ rejected: 0, alarms: [] });
});

test("the client's misspelt event is rejected, and its good ones arrive once", async () => {
  const room = await start(shared);
  for (const type of ['transactionl', 'transactional', 'security'])
    await room.put(type, { event_id: type, to: user('a') }, { Source: 'postroom.client' });
  expect(
    ['standard', 'security'].map(
      (track) => room.queue(new RegExp(`Intake${track}Queue`)).messages.size,
    ),
  ).toEqual([2, 1]);
  await room.advance();
  expect(await room.event('transactionl')).toMatchObject({ status: 'rejected' });
});

test('outcomes go to the given bus', async () => {
  const room = await start(shared);
  await room.emit('transactional', { email: 'bounce@simulator.amazonses.com' });
  await room.advance('5s');
  expect(await room.outcomesOnBus()).toMatchObject([{ is: 'notification.bounced' }]);
});

test("the client and signed HTTP send a mapped type in Postroom's own shape", async () => {
  const room = await start(shared);
  const event = (event_id) => ({
    event_id,
    to: user(event_id),
    data: { shipment: { carrier: 'DHL' } },
  });
  await room.put('Order Shipped', event('bus'), { Source: 'postroom.client' });
  await room.post({ event_type: 'Order Shipped', ...event('http') });
  await room.advance();
  expect(await room.sent()).toHaveLength(2);
});

test('a mapped event can cancel another', async () => {
  const room = await start(shared);
  for (const cart of [1, 2])
    await room.put('CartChanged', {
      id: `c${cart}`,
      cart,
      email: 'a@example.com',
      origin: 'spring',
    });
  await room.advance('1m');
  await room.put('CartClosed', { id: 'x', cart: 1 }, { Source: 'shop.carts' });
  await room.advance('62m');
  expect([await room.outcomes('c1'), await room.outcomes('c2')]).toEqual([
    ['skipped/cancelled'],
    ['delivered'],
  ]);
  expect((await room.evidence('c2')).campaign).toBe('spring');
});

test("a rejection names the event's own path", async () => {
  const room = await start(own);
  const nameless = await room.put('Order Shipped', { customer: { id: 1 } }, fromShop);
  await room.put(
    'Order Shipped',
    shipped('guest', { id: 1.5, emails: ['a@example.com'] }),
    fromShop,
  );
  await room.put('Order Shipped', shipped('nobody', 'text'), fromShop);
  await room.put('Order Shipped', shipped('stranger'), { Source: 'warehouse' });
  await room.advance();
  const errors = await Promise.all(
    [nameless, 'guest', 'nobody', 'stranger'].map(async (id) => (await room.event(id)).error),
  );
  expect(errors.map(({ field }) => field)).toEqual([
    'shipment.id',
    'customer.id',
    'customer.id, customer.emails[0], customer.name',
    'source',
  ]);
  expect(errors[0].detail).toBe(
    'event_id is required (events.Order Shipped reads it from shipment.id)',
  );
  expect(await room.sent()).toEqual([]);
});

test("a catalog too long for one rule gets several, each within EventBridge's limit", async () => {
  const names = Array.from(
    { length: 70 },
    (_, index) => `com.example.department.SomethingHappened${index}`,
  );
  const stack = stackOf(
    Object.fromEntries(names.map((name) => [name, emailType(name, 'transactional')])),
    { bus: 'orders' },
  );
  const patterns = Object.values(stack.template.Resources).flatMap(
    ({ Properties }) => Properties?.EventPattern ?? [],
  );
  expect(patterns.map((pattern) => JSON.stringify(pattern).length <= 2048)).toEqual([
    true,
    true,
    true,
  ]);
  const room = await start(stack);
  for (const name of names) await room.put(name, { event_id: 1, to: user('a') });
  await room.advance('5s');
  expect(await room.sent()).toHaveLength(70);
});

test.each([
  [
    { OrderShiped: events['Order Shipped'] },
    'is the event of no type. Did you mean Order Shipped?',
  ],
  [{ CartChanged: { event_id: 'id' } }, 'to is required, unless the event only cancels'],
  [
    { CartChanged: { event_id: 'id', to: { name: 'name' } } },
    'needs a user_id, an email or a phone',
  ],
  [{ CartClosed: { event_id: '$.detail.id' } }, "must be a path within the event's detail"],
  [{ CartClosed: { event_id: '{{ data.id }}' } }, "must be a path within the event's detail"],
  [{ CartClosed: { event_id: 'id', source: 'postroom' } }, "is Postroom's own source"],
  [{ CartChanged: { event_id: 'id', to: { email: 'detail.email' } } }, 'Leave out "detail."'],
  [
    { CartChanged: { event_id: 'id', to: { email: 'cart.emial' } } },
    'is cart.emial, which the example lacks',
  ],
  [{ CartClosed: { eventId: 'id' } }, 'Did you mean event_id?'],
])('the mapping %j is refused at synth', (mapping, cause) => {
  expect(() => stackOf(types, { catalog: { events: mapping } })).toThrow(cause);
});
