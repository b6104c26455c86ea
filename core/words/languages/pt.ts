// Portuguese. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'Cancelar inscrição',
  unsubscribeFrom: 'Cancelar a inscrição em “{topic}”?',
  unsubscribeExplained:
    'Você não receberá mais estas mensagens. Recibos e alertas de segurança continuarão ' +
    'chegando.',
  unsubscribed: 'Sua inscrição foi cancelada',
  unsubscribedFrom: '{channel}: não enviaremos mais nada sobre “{topic}”.',
  manage: 'Gerenciar todas as preferências',
  preferences: 'Preferências de notificação',
  reachYou: 'Onde receber',
  alwaysSent: 'Recibos e alertas de segurança são sempre enviados.',
  timing: 'Horário de silêncio',
  timingExplained: 'As mensagens que não são urgentes aguardam o fim deste horário.',
  usualHours: 'Deixe os dois campos vazios para usar o horário padrão: {hours}.',
  from: 'Das',
  until: 'Até',
  timeZone: 'Fuso horário',
  save: 'Salvar preferências',
  saved: 'Suas preferências foram salvas.',
  onlyOptOuts:
    'Seu endereço mudou desde o envio desta mensagem, por isso o link dela só permite ' +
    'cancelar a inscrição. Nada mais foi salvo. Use o link de uma mensagem mais recente.',
  badHours: 'Nada foi salvo. Informe dois horários diferentes, ou nenhum.',
  badZone: 'Nada foi salvo. Escolha um fuso horário da lista.',
  inTenant: 'Isto vale apenas para {tenant}.',
  everywhere: 'Isto vale em todo lugar, não apenas para {tenant}.',
  unsubscribeEverywhere: 'Cancelar a inscrição em todo lugar',
  manageEverywhere: 'Escolher para todo lugar',
  manageInTenant: 'Escolher apenas para {tenant}',
  frequency: 'Frequência',
  instant: 'Imediatamente',
  grouped: 'Agrupadas por {span}',
  daily: 'Todos os dias às {time}',
  weekly: 'Toda semana ({day}, {time})',
  badFrequency: 'Nada foi salvo. Escolha uma frequência da lista.',
  leave: 'Deixar de seguir',
  leaveQuestion: 'Deixar de seguir isto?',
  leaveExplained:
    'Você não receberá mais novidades sobre isto, exceto as dirigidas diretamente a você.',
  left: 'Você não segue mais isto',
  badLink: 'Este link não funciona',
  badLinkExplained:
    'Ele pode estar incompleto ou ter sido modificado. Nada foi alterado. Abra novamente o ' +
    'link da mensagem.',
  trouble: 'Algo deu errado',
  troubleExplained: 'Sua alteração pode não ter sido salva. Tente novamente em instantes.',
  language: 'Idioma',
};

export const channels = {
  email: 'E-mail',
  inbox: 'No aplicativo',
  push: 'Notificações push',
  sms: 'SMS',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'Chat',
};

export const inbox: InboxWords = {
  title: 'Notificações',
  unreadCount: 'Não lidas: {count}',
  markRead: 'Marcar como lida',
  markAllRead: 'Marcar todas como lidas',
  loadMore: 'Carregar mais',
  loading: 'Carregando…',
  empty: 'Nada por aqui ainda',
  error: 'Algo deu errado.',
  retry: 'Tentar novamente',
};
