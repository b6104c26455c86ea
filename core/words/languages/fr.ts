// French. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Se désabonner',
  unsubscribeFrom: 'Se désabonner de «\u00a0{topic}\u00a0»\u00a0?',
  unsubscribeExplained:
    'Vous ne recevrez plus ces messages. Vous recevrez toujours les reçus et les alertes de ' +
    'sécurité.',
  unsubscribed: 'Votre désabonnement est confirmé',
  unsubscribedFrom:
    '{channel}\u00a0: nous ne vous enverrons plus rien au sujet de «\u00a0{topic}\u00a0».',
  manage: 'Gérer toutes les préférences',
  preferences: 'Préférences de notification',
  reachYou: 'Où vous joindre',
  alwaysSent: 'Les reçus et les alertes de sécurité sont toujours envoyés.',
  timing: 'Heures de silence',
  timingExplained: 'Les messages non urgents attendent la fin de cette plage.',
  usualHours: 'Laissez les deux champs vides pour utiliser la plage habituelle : {hours}.',
  from: 'De',
  until: 'À',
  timeZone: 'Fuseau horaire',
  save: 'Enregistrer les préférences',
  saved: 'Vos préférences sont enregistrées.',
  onlyOptOuts:
    'Votre adresse a changé depuis l’envoi de ce message. Son lien ne permet donc que de se ' +
    'désabonner. Rien d’autre n’a été enregistré. Utilisez le lien d’un message plus récent.',
  badHours: 'Rien n’a été enregistré. Indiquez deux heures différentes, ou aucune.',
  badZone: 'Rien n’a été enregistré. Choisissez un fuseau horaire dans la liste.',
  inTenant: 'Cela concerne uniquement {tenant}.',
  everywhere: 'Cela s’applique partout, et pas seulement à {tenant}.',
  unsubscribeEverywhere: 'Se désabonner partout',
  manageEverywhere: 'Choisir pour partout',
  manageInTenant: 'Choisir pour {tenant} uniquement',
  frequency: 'Fréquence',
  instant: 'Immédiatement',
  grouped: 'Regroupés sur {span}',
  daily: 'Chaque jour à {time}',
  weekly: 'Chaque {day} à {time}',
  badFrequency: 'Rien n’a été enregistré. Choisissez une fréquence dans la liste.',
  leave: 'Ne plus suivre',
  leaveQuestion: 'Ne plus suivre ce sujet ?',
  leaveExplained:
    'Vous ne recevrez plus de nouvelles à ce sujet, sauf celles qui vous sont ' +
    'directement adressées.',
  left: 'Vous ne suivez plus ce sujet',
  badLink: 'Ce lien ne fonctionne pas',
  badLinkExplained:
    'Il a peut-être été tronqué ou modifié. Vos préférences n’ont pas changé. Veuillez ' +
    'rouvrir le lien du message.',
  trouble: 'Une erreur s’est produite',
  troubleExplained:
    'Votre modification n’a peut-être pas été enregistrée. Veuillez réessayer dans un instant.',
  language: 'Langue',
};

export const channels = {
  email: 'E-mail',
  inbox: 'Dans l’application',
  push: 'Notifications push',
  sms: 'SMS',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'Messagerie instantanée',
};

export const inbox: InboxWords = {
  title: 'Notifications',
  unreadCount: 'Non lues\u00a0: {count}',
  markRead: 'Marquer comme lu',
  markAllRead: 'Tout marquer comme lu',
  loadMore: 'Afficher plus',
  loading: 'Chargement…',
  empty: 'Rien pour le moment',
  error: 'Une erreur s’est produite.',
  retry: 'Réessayer',
};
