// Japanese. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: '配信を停止する',
  unsubscribeFrom: '「{topic}」の配信を停止しますか？',
  unsubscribeExplained:
    '今後このお知らせは届かなくなります。領収書とセキュリティに関する通知は引き続きお届けします。',
  unsubscribed: '配信を停止しました',
  unsubscribedFrom: '{channel}：今後「{topic}」のお知らせはお送りしません。',
  manage: 'すべての通知設定を見る',
  preferences: '通知設定',
  reachYou: '受け取り方法',
  alwaysSent: '領収書とセキュリティに関する通知は常に送信されます。',
  timing: '通知を控える時間帯',
  timingExplained: '急ぎでない通知は、この時間帯が終わってからお送りします。',
  usualHours: '両方を空欄にすると、標準の時間帯が適用されます：{hours}',
  from: '開始',
  until: '終了',
  timeZone: 'タイムゾーン',
  save: '設定を保存',
  saved: '設定を保存しました。',
  onlyOptOuts:
    'このメッセージの送信後に宛先が変更されたため、このリンクでは配信の停止のみ行えます。その他の変更は保存されていません。新しいメッセージのリンクをご利用ください。',
  badHours: '保存されませんでした。開始と終了に異なる時刻を入力するか、両方を空欄にしてください。',
  badZone: '保存されませんでした。一覧からタイムゾーンを選んでください。',
  inTenant: '{tenant}にのみ適用されます。',
  everywhere: '{tenant}だけでなく、すべての場所に適用されます。',
  unsubscribeEverywhere: 'すべての場所でこの配信を停止',
  manageEverywhere: 'すべての場所に適用する設定',
  manageInTenant: '{tenant}のみの設定',
  frequency: '頻度',
  instant: 'すぐに',
  grouped: '{span}ごとにまとめて',
  daily: '毎日 {time}',
  weekly: '毎週{day} {time}',
  badFrequency: '保存されませんでした。一覧から頻度を選んでください。',
  leave: 'フォローをやめる',
  leaveQuestion: 'フォローをやめますか？',
  leaveExplained: 'あなた宛てのものを除き、この件の更新は届かなくなります。',
  left: 'フォローをやめました',
  badLink: 'このリンクは無効です',
  badLinkExplained:
    'リンクが途中で切れているか、変更された可能性があります。設定は変更されていません。メッセージ内のリンクをもう一度開いてください。',
  trouble: '問題が発生しました',
  troubleExplained:
    '変更が保存されていない可能性があります。しばらくしてからもう一度お試しください。',
  language: '言語',
};

export const channels = {
  email: 'メール',
  inbox: 'アプリ内',
  push: 'プッシュ通知',
  sms: 'SMS',
  kakao: 'カカオトーク',
  webhook: 'Webhook',
  chat: 'チャット',
};

export const inbox: InboxWords = {
  title: '通知',
  unreadCount: '未読{count}件',
  markRead: '既読にする',
  markAllRead: 'すべて既読にする',
  loadMore: 'さらに表示',
  loading: '読み込み中…',
  empty: '通知はまだありません',
  error: '問題が発生しました。',
  retry: '再試行',
};
