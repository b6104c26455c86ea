// Spanish. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Cancelar la suscripción',
  unsubscribeFrom: '¿Cancelar la suscripción a «{topic}»?',
  unsubscribeExplained:
    'Dejarás de recibir estos mensajes. Seguirás recibiendo los recibos y las alertas de ' +
    'seguridad.',
  unsubscribed: 'Has cancelado la suscripción',
  unsubscribedFrom: '{channel}: no te enviaremos nada más sobre «{topic}».',
  manage: 'Gestionar todas las preferencias',
  preferences: 'Preferencias de notificaciones',
  reachYou: 'Dónde recibirlas',
  alwaysSent: 'Los recibos y las alertas de seguridad se envían siempre.',
  timing: 'Horas de silencio',
  timingExplained: 'Los mensajes que no son urgentes esperan a que termine este horario.',
  usualHours: 'Deja ambos campos vacíos para usar el horario habitual: {hours}.',
  from: 'Desde',
  until: 'Hasta',
  timeZone: 'Zona horaria',
  save: 'Guardar preferencias',
  saved: 'Se han guardado tus preferencias.',
  onlyOptOuts:
    'Tu dirección ha cambiado desde que se envió este mensaje, así que su enlace solo sirve ' +
    'para cancelar la suscripción. No se ha guardado nada más. Usa el enlace de un mensaje ' +
    'más reciente.',
  badHours: 'No se ha guardado nada. Indica dos horas distintas, o ninguna.',
  badZone: 'No se ha guardado nada. Elige una zona horaria de la lista.',
  inTenant: 'Esto solo se aplica a {tenant}.',
  everywhere: 'Esto se aplica en todas partes, no solo a {tenant}.',
  unsubscribeEverywhere: 'Cancelar la suscripción en todas partes',
  manageEverywhere: 'Elegir para todas partes',
  manageInTenant: 'Elegir solo para {tenant}',
  frequency: 'Frecuencia',
  instant: 'Al momento',
  grouped: 'Agrupados durante {span}',
  daily: 'Cada día ({time})',
  weekly: 'Cada semana ({day}, {time})',
  badFrequency: 'No se ha guardado nada. Elige una frecuencia de la lista.',
  leave: 'Dejar de seguir',
  leaveQuestion: '¿Dejar de seguir esto?',
  leaveExplained:
    'No recibirás más novedades sobre esto, salvo las que vayan dirigidas directamente a ti.',
  left: 'Ya no sigues esto',
  badLink: 'Este enlace no funciona',
  badLinkExplained:
    'Puede que esté incompleto o se haya modificado. No ha cambiado nada. Vuelve a abrir el ' +
    'enlace del mensaje.',
  trouble: 'Algo ha salido mal',
  troubleExplained: 'Puede que el cambio no se haya guardado. Vuelve a intentarlo en un momento.',
  language: 'Idioma',
};

export const channels = {
  email: 'Correo electrónico',
  inbox: 'En la aplicación',
  push: 'Notificaciones push',
  sms: 'SMS',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'Chat',
};

export const inbox: InboxWords = {
  title: 'Notificaciones',
  unreadCount: '{count} sin leer',
  markRead: 'Marcar como leída',
  markAllRead: 'Marcar todas como leídas',
  loadMore: 'Cargar más',
  loading: 'Cargando…',
  empty: 'Aún no hay nada',
  error: 'Algo ha salido mal.',
  retry: 'Reintentar',
};
