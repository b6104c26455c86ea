import type { Markup } from '../../core/catalog/liquid.ts';
import { EVERY_TOPIC, latestChoice } from '../../core/people/preferences.ts';
import { html, type Page } from './layout.ts';
import { showPreferences } from './preferences.ts';
import { channelLabel, labelOf, readPreferences, record, type Visit } from './visit.ts';

const manageLink = ({ token, language, words }: Visit): Markup =>
  html`<p><a href="../p/${token}?lang=${language}">${words.manage}</a></p>`;

const done = (visit: Visit, topic: string): Page => ({
  title: visit.words.unsubscribed,
  body: html`<p>${visit.words.unsubscribedFrom(labelOf(visit, topic), channelLabel(visit, visit.link.channel))}</p>${manageLink(visit)}`,
});

/** Mail scanners follow links, so this only asks. */
export async function askToUnsubscribe(visit: Visit): Promise<Page> {
  const { link, words } = visit;
  if (!link.topic) return showPreferences(visit);
  const set = await readPreferences(visit);
  if (
    [link.topic, EVERY_TOPIC].some((topic) => latestChoice(set, topic, link.channel)?.on === false)
  )
    return done(visit, link.topic);
  return {
    title: words.unsubscribeFrom(labelOf(visit, link.topic)),
    body: html`<p>${words.unsubscribeExplained}</p><form method="post"><button name="page" value="1">${words.unsubscribe}</button></form>${manageLink(visit)}`,
  };
}

/** RFC 8058 lets a mailbox provider send its form in either encoding, so any POST counts. */
export async function unsubscribe(visit: Visit): Promise<Page> {
  const { topic, channel } = visit.link;
  if (!topic) return showPreferences(visit);
  await record(
    visit,
    { choices: [{ topic, channel, on: false }] },
    visit.form.has('page') ? 'unsubscribe_page' : 'one_click',
  );
  return done(visit, topic);
}
