import { OWN_SOURCE } from '../../core/events/event.ts';
import { stackOf } from '../journeys/room.ts';
import { contract, refusal } from './contract.ts';
import { drain } from './messages.ts';

const synthesized = Object.entries(stackOf().template.Resources).filter(
  ([, { Properties }]) => Properties?.EventPattern,
);
const patternOf = (track) =>
  synthesized.find(([id]) => id.includes(`Intake${track}Rule`))[1].Properties.EventPattern;

const clause = contract(['moto'], {
  queues: { security: {}, standard: {}, tagged: {} },
  rules: {
    security: patternOf('security'),
    standard: patternOf('standard'),
    tagged: { detail: { tags: ['urgent'] } },
  },
});

const put = ({ events, EventBusName }, ...entries) =>
  events.putEvents({
    Entries: entries.map((entry) => ({
      EventBusName,
      Source: 'shop',
      DetailType: 'order.paid',
      Detail: '{}',
      ...entry,
    })),
  });
const arrived = async (aws, queue) =>
  (await drain(aws, aws.urls[queue])).map((body) => JSON.parse(body));
const typesOn = async (aws, queue) =>
  (await arrived(aws, queue)).map((event) => event['detail-type']).sort();

clause(
  'an event reaches its queue in an envelope, under the id that the publisher was given',
  async (aws) => {
    const detail = { key: 'é😀', data: { lines: [1.5, null] } };
    const { FailedEntryCount, Entries } = await put(aws, {
      Detail: JSON.stringify(detail),
      Time: new Date('2027-03-01T12:00:00Z'),
    });
    expect(FailedEntryCount).toBe(0);
    expect((await arrived(aws, 'standard')).map(({ account: _, ...rest }) => rest)).toEqual([
      {
        version: '0',
        id: Entries[0].EventId,
        'detail-type': 'order.paid',
        source: 'shop',
        time: '2027-03-01T12:00:00Z',
        region: 'us-east-1',
        resources: [],
        detail,
      },
    ]);
  },
);

clause(
  'an envelope names its account',
  async (aws) => {
    await put(aws, {});
    expect(await arrived(aws, 'standard')).toMatchObject([{ account: '123456789012' }]);
  },
  { moto: 'it leaves the account out' },
);

clause('an envelope names the resources of its entry', async (aws) => {
  await put(aws, { Resources: ['order/1'] });
  expect(await arrived(aws, 'standard')).toMatchObject([{ resources: ['order/1'] }]);
});

clause('an event put twice arrives twice, under two ids', async (aws) => {
  await put(aws, {}, {});
  expect(new Set((await arrived(aws, 'standard')).map(({ id }) => id)).size).toBe(2);
});

clause("the stack's rules send each event to one track, by its exact name", async (aws) => {
  await put(
    aws,
    ...['security', 'Security', 'security.alert', 'marketing'].map((DetailType) => ({
      DetailType,
    })),
  );
  expect(await typesOn(aws, 'security')).toEqual(['security']);
  expect(await typesOn(aws, 'standard')).toEqual(['Security', 'marketing', 'security.alert']);
});

clause("the stack's rules leave out Postroom's own source, and no other", async (aws) => {
  await put(
    aws,
    { Source: OWN_SOURCE },
    { Source: OWN_SOURCE, DetailType: 'security' },
    { Source: `${OWN_SOURCE}.x`, DetailType: 'near' },
  );
  expect([await typesOn(aws, 'security'), await typesOn(aws, 'standard')]).toEqual([[], ['near']]);
});

clause(
  'a pattern matches a nested value or any member of a list, and never a missing field',
  async (aws) => {
    const details = {
      value: { tags: 'urgent' },
      member: { tags: ['late', 'urgent'] },
      other: { tags: ['late'] },
      missing: {},
    };
    await put(
      aws,
      ...Object.entries(details).map(([DetailType, detail]) => ({
        DetailType,
        Detail: JSON.stringify(detail),
      })),
    );
    expect(await typesOn(aws, 'tagged')).toEqual(['member', 'value']);
  },
);

const failsAlone = (what, entry, ErrorCode) =>
  clause(`an entry ${what} fails alone, in a reply of 200`, async (aws) => {
    const reply = await put(aws, entry, { DetailType: 'good' });
    expect(reply).toMatchObject({
      FailedEntryCount: 1,
      Entries: [{ ErrorCode }, { EventId: expect.any(String) }],
    });
    expect(await typesOn(aws, 'standard')).toEqual(['good']);
  });

failsAlone('without a source', { Source: undefined }, 'InvalidArgument');
failsAlone('without a detail type', { DetailType: undefined }, 'InvalidArgument');
failsAlone('whose detail is not JSON', { Detail: '{' }, 'MalformedDetail');

clause('a call takes ten entries and no more', async (aws) => {
  expect((await refusal(put(aws, ...Array(11).fill({})))).name).toBe('ValidationException');
  await put(aws, ...Array(10).fill({}));
  expect(await arrived(aws, 'standard')).toHaveLength(10);
});

clause(
  'an event for a bus that does not exist is accepted and lost',
  async (aws) => {
    expect((await put(aws, { EventBusName: 'absent' })).FailedEntryCount).toBe(0);
    expect(await arrived(aws, 'standard')).toEqual([]);
  },
  { moto: 'it answers ResourceNotFoundException' },
);
