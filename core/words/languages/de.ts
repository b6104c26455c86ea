// German. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Abbestellen',
  unsubscribeFrom: '„{topic}“ abbestellen?',
  unsubscribeExplained:
    'Sie erhalten diese Nachrichten dann nicht mehr. Belege und Sicherheitshinweise bekommen ' +
    'Sie weiterhin.',
  unsubscribed: 'Sie haben diese Nachrichten abbestellt',
  unsubscribedFrom: '{channel}: Zu „{topic}“ senden wir Ihnen nichts mehr.',
  manage: 'Alle Einstellungen verwalten',
  preferences: 'Einstellungen für Benachrichtigungen',
  reachYou: 'Wo wir Sie erreichen',
  alwaysSent: 'Belege und Sicherheitshinweise werden immer gesendet.',
  timing: 'Ruhezeit',
  timingExplained: 'Nachrichten, die nicht dringend sind, warten bis zum Ende der Ruhezeit.',
  usualHours: 'Lassen Sie beide Felder leer, um die übliche Zeit zu verwenden: {hours}.',
  from: 'Von',
  until: 'Bis',
  timeZone: 'Zeitzone',
  save: 'Einstellungen speichern',
  saved: 'Ihre Einstellungen wurden gespeichert.',
  onlyOptOuts:
    'Ihre Adresse hat sich seit dieser Nachricht geändert. Über ihren Link können Sie sich ' +
    'daher nur abmelden. Sonst wurde nichts gespeichert. Verwenden Sie den Link in einer ' +
    'neueren Nachricht.',
  badHours:
    'Es wurde nichts gespeichert. Geben Sie für die Ruhezeit zwei verschiedene Uhrzeiten an ' +
    'oder keine.',
  badZone: 'Es wurde nichts gespeichert. Wählen Sie eine Zeitzone aus der Liste.',
  inTenant: 'Dies gilt nur für {tenant}.',
  everywhere: 'Dies gilt überall, nicht nur für {tenant}.',
  unsubscribeEverywhere: 'Überall abbestellen',
  manageEverywhere: 'Für überall festlegen',
  manageInTenant: 'Nur für {tenant} festlegen',
  frequency: 'Häufigkeit',
  instant: 'Sofort',
  grouped: 'Gesammelt über {span}',
  daily: 'Täglich um {time}',
  weekly: 'Wöchentlich, {day} um {time}',
  badFrequency: 'Nichts wurde gespeichert. Wählen Sie die Häufigkeit aus der Liste.',
  leave: 'Nicht mehr folgen',
  leaveQuestion: 'Nicht mehr folgen?',
  leaveExplained: 'Sie erhalten dazu keine Neuigkeiten mehr, außer sie richten sich direkt an Sie.',
  left: 'Sie folgen dem nicht mehr',
  badLink: 'Dieser Link funktioniert nicht',
  badLinkExplained:
    'Vielleicht wurde er abgeschnitten oder verändert. Ihre Einstellungen sind unverändert. ' +
    'Bitte öffnen Sie den Link in der Nachricht noch einmal.',
  trouble: 'Etwas ist schiefgelaufen',
  troubleExplained:
    'Ihre Änderung wurde möglicherweise nicht gespeichert. Bitte versuchen Sie es gleich noch ' +
    'einmal.',
  language: 'Sprache',
};

export const channels = {
  email: 'E-Mail',
  inbox: 'In der App',
  push: 'Push-Mitteilungen',
  sms: 'SMS',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'Chat',
};

export const inbox: InboxWords = {
  title: 'Benachrichtigungen',
  unreadCount: '{count} ungelesen',
  markRead: 'Als gelesen markieren',
  markAllRead: 'Alle als gelesen markieren',
  loadMore: 'Mehr laden',
  loading: 'Wird geladen…',
  empty: 'Noch keine Benachrichtigungen',
  error: 'Etwas ist schiefgelaufen.',
  retry: 'Erneut versuchen',
};
