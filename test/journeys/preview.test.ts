import { emailType, stackOf, start, user } from './room.ts';

const email = { subject: '{{ user.time_zone }}', text: 'Hello' };
const note = emailType('note', 'transactional', { approval: 'required', channels: { email } });
const stack = stackOf({ note }, { catalog: { timeZone: 'Europe/Paris' } });

test("a preview takes its time zone as the mail would: a choice, the event's, the profile's, the catalog's", async () => {
  const room = await start(stack);
  async function zoneFor(fields) {
    const { notification_id } = await room.evidence(await room.emit('note', user('ana', fields)));
    return (await room.get(`/v1/notifications/${notification_id}/preview`)).parts.subject;
  }
  expect(await zoneFor({})).toBe('Europe/Paris');
  await room.ok('PATCH', '/v1/users/ana', { time_zone: 'Asia/Tokyo' });
  expect(await zoneFor({})).toBe('Asia/Tokyo');
  expect(await zoneFor({ time_zone: 'Asia/Seoul' })).toBe('Asia/Seoul');
  await room.choose(user('ana'), { time_zone: 'Africa/Cairo' });
  expect(await zoneFor({ time_zone: 'Asia/Seoul' })).toBe('Africa/Cairo');
});
