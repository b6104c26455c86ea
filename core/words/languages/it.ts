// Italian. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Annulla l’iscrizione',
  unsubscribeFrom: 'Annullare l’iscrizione a «{topic}»?',
  unsubscribeExplained:
    'Non riceverai più questi messaggi. Continuerai a ricevere le ricevute e gli avvisi di ' +
    'sicurezza.',
  unsubscribed: 'Iscrizione annullata',
  unsubscribedFrom: '{channel}: non ti invieremo più nulla su «{topic}».',
  manage: 'Gestisci tutte le preferenze',
  preferences: 'Preferenze di notifica',
  reachYou: 'Dove riceverle',
  alwaysSent: 'Le ricevute e gli avvisi di sicurezza vengono sempre inviati.',
  timing: 'Ore di silenzio',
  timingExplained: 'I messaggi non urgenti attendono la fine di questa fascia.',
  usualHours: 'Lascia vuoti entrambi i campi per usare la fascia abituale: {hours}.',
  from: 'Dalle',
  until: 'Alle',
  timeZone: 'Fuso orario',
  save: 'Salva le preferenze',
  saved: 'Le tue preferenze sono state salvate.',
  onlyOptOuts:
    'Il tuo indirizzo è cambiato dopo l’invio di questo messaggio, quindi il suo link ' +
    'permette solo di annullare l’iscrizione. Non è stato salvato altro. Usa il link di un ' +
    'messaggio più recente.',
  badHours: 'Non è stato salvato nulla. Indica due orari diversi, oppure nessuno.',
  badZone: 'Non è stato salvato nulla. Scegli un fuso orario dall’elenco.',
  inTenant: 'Vale solo per {tenant}.',
  everywhere: 'Vale ovunque, non solo per {tenant}.',
  unsubscribeEverywhere: 'Annulla l’iscrizione ovunque',
  manageEverywhere: 'Scegli per tutti gli spazi',
  manageInTenant: 'Scegli solo per {tenant}',
  frequency: 'Frequenza',
  instant: 'Subito',
  grouped: 'Raggruppati per {span}',
  daily: 'Ogni giorno alle {time}',
  weekly: 'Ogni {day} alle {time}',
  badFrequency: 'Non è stato salvato nulla. Scegli una frequenza dall’elenco.',
  leave: 'Non seguire più',
  leaveQuestion: 'Vuoi smettere di seguire?',
  leaveExplained:
    'Non riceverai altri aggiornamenti in merito, tranne quelli indirizzati direttamente a te.',
  left: 'Hai smesso di seguire',
  badLink: 'Questo link non funziona',
  badLinkExplained:
    'Potrebbe essere incompleto o modificato. Non è cambiato nulla. Apri di nuovo il link nel ' +
    'messaggio.',
  trouble: 'Qualcosa è andato storto',
  troubleExplained: 'La modifica potrebbe non essere stata salvata. Riprova tra poco.',
  language: 'Lingua',
};

export const channels = {
  email: 'Email',
  inbox: 'Nell’app',
  push: 'Notifiche push',
  sms: 'SMS',
  kakao: 'KakaoTalk',
  webhook: 'Webhook',
  chat: 'Chat',
};

export const inbox: InboxWords = {
  title: 'Notifiche',
  unreadCount: '{count} da leggere',
  markRead: 'Segna come letta',
  markAllRead: 'Segna tutte come lette',
  loadMore: 'Carica altre',
  loading: 'Caricamento…',
  empty: 'Ancora nessuna notifica',
  error: 'Qualcosa è andato storto.',
  retry: 'Riprova',
};
