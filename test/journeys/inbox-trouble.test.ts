// <postroom-inbox> when its user changes, its token runs out, or a call fails.

import { describeInChromium } from '../browser.ts';
import { emailType, stackOf, start } from './room.ts';
import { browserSites } from './site.ts';

const stack = stackOf({
  note: emailType('note', 'transactional', {
    example: { title: 'Hi' },
    channels: { inbox: { title: '{{ data.title }}', url: '/elsewhere' } },
  }),
});

describeInChromium(() => {
  const openSite = browserSites();

  async function visit(counts, options) {
    const room = await start(stack);
    for (const [user_id, count] of Object.entries(counts)) {
      for (let place = 0; place < count; place++)
        await room.emit('note', { user_id }, { title: `${user_id} ${place}` });
    }
    const site = await openSite(room, 'inbox', {}, options);
    const { page } = site;
    const button = (name) => page.getByRole('button', { name, exact: true });
    const bell = (unread) => button(unread ? `Notifications, ${unread} unread` : 'Notifications');
    await bell(counts.ana).click();
    await page.getByRole('listitem').first().waitFor();
    const unreadOf = async (user_id) =>
      (await (await room.browser({ user_id }))('GET', '/v1/inbox/unread')).body.unread;
    const comeBack = () => page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    return {
      room,
      ...site,
      button,
      bell,
      unreadOf,
      comeBack,
      titles: () => page.locator('.title').allTextContents(),
    };
  }

  test.each(['Load more', 'Mark all as read'])(
    'once another user has signed in, %s shows only their items, and marks none',
    async (name) => {
      const { room, session, button, bell, titles, unreadOf, page } = await visit({
        ben: 3,
        ana: 22,
      });
      session.user = 'ben';
      await room.advance('16m');
      await button(name).click();
      await bell(3).waitFor();
      await page.getByText('ben 0').waitFor();
      expect([await titles(), await unreadOf('ben')]).toEqual([['ben 2', 'ben 1', 'ben 0'], 3]);
    },
  );

  test('after a sign-out the items go, though their token is still good', async () => {
    const { page, session, bell, titles, comeBack } = await visit({ ana: 2 });
    session.user = undefined;
    await comeBack();
    await page.locator('postroom-inbox').waitFor({ state: 'hidden' });
    expect(await titles()).toEqual([]);
    session.user = 'ana';
    await comeBack();
    await bell(2).waitFor();
  });

  test('an item is read when it is followed by a middle click, or with an expired token', async () => {
    const { room, page, bell, unreadOf } = await visit({ ana: 2 });
    await page.getByRole('link', { name: 'ana 0' }).click({ button: 'middle' });
    await bell(1).waitFor();
    await room.advance('16m');
    await page.route('**/notifications-token', (route) => setTimeout(() => route.continue(), 300));
    await page.getByRole('link', { name: 'ana 1' }).click();
    await page.waitForURL('**/elsewhere');
    expect(await unreadOf('ana')).toBe(0);
  });

  test('older rows are shown as read once another tab has read them', async () => {
    const { room, page, button, bell } = await visit({ ana: 23 });
    await button('Load more').click();
    await button('Mark as read: ana 0').waitFor();
    const other = await room.browser({ user_id: 'ana' });
    const { items } = (await other('GET', '/v1/inbox?limit=30')).body;
    await other('POST', '/v1/inbox/read', { through: items[1].id });
    await page.clock.fastForward(30_000);
    await bell(1).waitFor();
    expect(await page.locator('.unread .title').allTextContents()).toEqual(['ana 22']);
  });

  test('an error is in view, outlasts a poll, and Try again does what had failed', async () => {
    const { room, page, button, titles } = await visit({ ana: 23 });
    await page.route(`${room.url}/**`, (route) => route.abort());
    await button('Load more').click();
    await page.getByRole('alert').getByText('Something went wrong.').waitFor();
    const [error, panel] = [
      await button('Try again').boundingBox(),
      await page.getByRole('dialog').boundingBox(),
    ];
    expect([
      error.y > panel.y,
      await page.getByRole('dialog').evaluate((one) => one.scrollTop > 0),
    ]).toEqual([true, true]);
    await page.unrouteAll();
    await Promise.all([page.waitForResponse(/unread/), page.clock.fastForward(30_000)]);
    await button('Try again').click();
    await page.getByText('ana 0', { exact: true }).waitFor();
    await button('Try again').waitFor({ state: 'hidden' });
    expect(await titles()).toHaveLength(23);
  });

  test('a getToken that hangs is given up on', async () => {
    const { page, session, button, bell, comeBack } = await visit({ ana: 2 });
    session.hangs = true;
    await Promise.all([page.waitForRequest('**/notifications-token'), comeBack()]);
    await page.clock.fastForward(11_000);
    await button('Try again').waitFor();
    session.hangs = false;
    await button('Mark as read: ana 0').click();
    await bell(1).waitFor();
  });

  test('the count moves to the left in a page that is read from the right', async () => {
    const { page, bell } = await visit({ ana: 1 });
    await bell(1).waitFor();
    async function gapAtLeft() {
      const badge = await page.locator('.badge').boundingBox();
      return badge.x - (await page.locator('postroom-inbox').boundingBox()).x;
    }
    expect(await gapAtLeft()).toBeGreaterThan(0);
    await page.evaluate("document.dir = 'rtl'");
    expect(await gapAtLeft()).toBe(0);
  });

  test("99+ stays within the bell's own box", async () => {
    const viewport = { width: 320, height: 560 };
    const { room, page, bell, comeBack } = await visit({ ana: 1 }, { viewport });
    for (let event_id = 1; event_id < 100; event_id++)
      await room.put('note', { event_id, to: { user_id: 'ana' }, data: { title: `${event_id}` } });
    await room.advance();
    await comeBack();
    await bell('99+').waitFor();
    const [badge, host] = [
      await page.locator('.badge').boundingBox(),
      await page.locator('postroom-inbox').boundingBox(),
    ];
    expect([badge.x >= host.x, badge.x + badge.width <= host.x + host.width, badge.height]).toEqual(
      [true, true, 18],
    );
  });
});
