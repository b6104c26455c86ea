import { EVERY_TOPIC, latestChoice } from '../../core/people/preferences.ts';
import type { Markup } from '../../core/writing/print.ts';
import { html, type Page } from './layout.ts';
import { showPreferences } from './preferences.ts';
import { channelLabel, readPreferences, recordChange, topicLabel, type Visit } from './visit.ts';

/** Answers a GET. Mail scanners follow links, so this only asks. */
export async function askToUnsubscribe(visit: Visit): Promise<Page> {
  const { topic, channel } = visit.link;
  if (!topic) return showPreferences(visit);
  const set = await readPreferences(visit);
  const isOff = (name: string): boolean => latestChoice(set, name, channel)?.on === false;
  const isUnsubscribed = isOff(topic) || isOff(EVERY_TOPIC);
  return isUnsubscribed ? unsubscribedPage(visit, topic) : questionPage(visit, topic);
}

/** RFC 8058 lets a mailbox provider send its form in either encoding, so any POST counts. */
export async function unsubscribe(visit: Visit): Promise<Page> {
  const { topic, channel } = visit.link;
  if (!topic) return showPreferences(visit);
  // Only the button of `questionPage` sends this field.
  const via = visit.form.has('page') ? 'unsubscribe_page' : 'one_click';
  await recordChange(visit, { choices: [{ topic, channel, on: false }] }, via);
  return unsubscribedPage(visit, topic);
}

function questionPage(visit: Visit, topic: string): Page {
  const { word } = visit;
  const button = html`<button name="page" value="1">${word('unsubscribe')}</button>`;
  const form = html`<form method="post">${button}</form>`;
  return {
    title: word('unsubscribeFrom', { topic: topicLabel(visit, topic) }),
    body: html`<p>${word('unsubscribeExplained')}</p>${form}${manageLink(visit)}`,
  };
}

function unsubscribedPage(visit: Visit, topic: string): Page {
  const { link, word } = visit;
  const text = word('unsubscribedFrom', {
    topic: topicLabel(visit, topic),
    channel: channelLabel(visit, link.channel),
  });
  return { title: word('unsubscribed'), body: html`<p>${text}</p>${manageLink(visit)}` };
}

const manageLink = ({ token, language, word }: Visit): Markup =>
  html`<p><a href="../p/${token}?lang=${language}">${word('manage')}</a></p>`;
