// Dutch. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Afmelden',
  unsubscribeFrom: 'Afmelden voor ‘{topic}’?',
  unsubscribeExplained:
    'Je krijgt deze berichten dan niet meer. Betaalbewijzen en beveiligingsmeldingen blijf je ' +
    'ontvangen.',
  unsubscribed: 'Je bent afgemeld',
  unsubscribedFrom: '{channel}: we sturen je niets meer over ‘{topic}’.',
  manage: 'Alle voorkeuren beheren',
  preferences: 'Meldingsvoorkeuren',
  reachYou: 'Waar ontvangen',
  alwaysSent: 'Betaalbewijzen en beveiligingsmeldingen worden altijd verstuurd.',
  timing: 'Stille uren',
  timingExplained: 'Berichten die niet dringend zijn, wachten tot deze uren voorbij zijn.',
  usualHours: 'Laat beide velden leeg om de gebruikelijke uren aan te houden: {hours}.',
  from: 'Van',
  until: 'Tot',
  timeZone: 'Tijdzone',
  save: 'Voorkeuren opslaan',
  saved: 'Je voorkeuren zijn opgeslagen.',
  onlyOptOuts:
    'Je adres is gewijzigd sinds dit bericht is verstuurd. Met deze link kun je je daarom ' +
    'alleen afmelden. Verder is er niets opgeslagen. Gebruik de link in een nieuwer bericht.',
  badHours: 'Er is niets opgeslagen. Vul twee verschillende tijden in, of geen.',
  badZone: 'Er is niets opgeslagen. Kies een tijdzone uit de lijst.',
  inTenant: 'Dit geldt alleen voor {tenant}.',
  everywhere: 'Dit geldt overal, niet alleen voor {tenant}.',
  unsubscribeEverywhere: 'Overal afmelden voor deze berichten',
  manageEverywhere: 'Kiezen voor overal',
  manageInTenant: 'Alleen kiezen voor {tenant}',
  frequency: 'Hoe vaak',
  instant: 'Meteen',
  grouped: 'Gebundeld per {span}',
  daily: 'Dagelijks om {time}',
  weekly: 'Elke {day} om {time}',
  badFrequency: 'Er is niets opgeslagen. Kies een frequentie uit de lijst.',
  leave: 'Niet meer volgen',
  leaveQuestion: 'Dit niet meer volgen?',
  leaveExplained:
    'Je krijgt hierover geen updates meer, tenzij ze rechtstreeks aan jou zijn gericht.',
  left: 'Je volgt dit niet meer',
  badLink: 'Deze link werkt niet',
  badLinkExplained:
    'Misschien is hij afgebroken of aangepast. Er is niets gewijzigd. Open de link in het ' +
    'bericht opnieuw.',
  trouble: 'Er is iets misgegaan',
  troubleExplained: 'Je wijziging is misschien niet opgeslagen. Probeer het zo meteen opnieuw.',
  language: 'Taal',
};

export const channels = {
  email: 'E-mail',
  inbox: 'In de app',
  push: 'Pushmeldingen',
  sms: 'Sms',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'Chat',
};

export const inbox: InboxWords = {
  title: 'Meldingen',
  unreadCount: '{count} ongelezen',
  markRead: 'Markeren als gelezen',
  markAllRead: 'Alles markeren als gelezen',
  loadMore: 'Meer laden',
  loading: 'Laden…',
  empty: 'Nog geen meldingen',
  error: 'Er is iets misgegaan.',
  retry: 'Opnieuw proberen',
};
