import { compileCatalog } from '../../core/catalog/compile.ts';
import { previewNotification } from '../../lambdas/api/preview.ts';

const email = { subject: '{{ user.time_zone }}', text: 'Hello' };
const { catalog } = compileCatalog({
  from: 'no-reply@example.com',
  timeZone: 'Europe/Paris',
  types: { note: { event: 'note', class: 'transactional', example: {}, channels: { email } } },
});

test.each([
  ['the catalog', {}, 'Europe/Paris'],
  ['the profile', { profile: 'Asia/Tokyo' }, 'Asia/Tokyo'],
  ['the event', { profile: 'Asia/Tokyo', inline: 'Asia/Seoul' }, 'Asia/Seoul'],
  [
    'a choice made at the address',
    { inline: 'Asia/Seoul', address: 'America/Lima' },
    'America/Lima',
  ],
  ["the user's own choice", { address: 'America/Lima', own: 'Africa/Cairo' }, 'Africa/Cairo'],
])(
  'a preview takes its time zone from %s, as the mail would',
  async (_, { profile, inline, address, own }, expected) => {
    const user = { email: 'ana@example.com', ...(inline && { time_zone: inline }) };
    const preferences = [own, address].map((timeZone) => ({ choices: [], timeZone }));
    const ledger = {
      notifications: {
        get: async (id) => ({ id, type: 'note', channel: 'email' }),
        getWithContent: async () => ({ content: { user, data: {} } }),
      },
      circumstances: async () => ({
        profile: { time_zone: profile },
        circumstances: { preferences },
      }),
    };
    const { body } = await previewNotification(ledger, catalog, {
      pathParameters: { id: 'ntf_1' },
    });
    expect(JSON.parse(body).parts.subject).toBe(expected);
  },
);
