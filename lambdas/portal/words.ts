// The text of the pages, in each language.

const en = {
  unsubscribeFrom: (topic: string): string => `Unsubscribe from ${topic}?`,
  unsubscribeExplained:
    'You will no longer get these messages. Receipts and security alerts will still reach you.',
  unsubscribe: 'Unsubscribe',
  unsubscribed: 'You are unsubscribed',
  unsubscribedFrom: (topic: string, channel: string): string =>
    `${channel}: we will send nothing more about ${topic}.`,
  manage: 'Manage all preferences',
  preferences: 'Notification preferences',
  stopAll: 'Stop them all',
  alwaysSent: 'Receipts and security alerts are always sent.',
  timing: 'Quiet hours',
  timingExplained:
    'Messages that are not urgent wait until these hours end. ' +
    'Leave both empty to use the usual hours.',
  from: 'From',
  until: 'Until',
  timeZone: 'Time zone',
  save: 'Save preferences',
  saved: 'Your preferences are saved.',
  onlyOptOuts:
    'Your address has changed since this message was sent, so its link can only unsubscribe. ' +
    'Nothing else was saved. Use the link in a newer message.',
  badHours: 'Nothing was saved. Quiet hours need two different times, or none.',
  badZone: 'Nothing was saved. Choose a time zone from the list.',
  badLink: 'This link does not work',
  badLinkExplained:
    'It may have been cut short or changed. Nothing has been altered. ' +
    'Please open the link in the message again.',
  trouble: 'Something went wrong',
  troubleExplained: 'Your change may not have been saved. Please try again in a moment.',
};

export type Words = typeof en;

const ko: Words = {
  unsubscribeFrom: (topic) => `${topic} 알림 수신을 거부하시겠습니까?`,
  unsubscribeExplained:
    '앞으로 이 알림을 보내지 않습니다. 영수증과 보안 알림은 계속 받으실 수 있습니다.',
  unsubscribe: '수신 거부',
  unsubscribed: '수신이 거부되었습니다',
  unsubscribedFrom: (topic, channel) => `${channel}: 앞으로 ${topic} 알림을 보내지 않습니다.`,
  manage: '수신 설정 모두 보기',
  preferences: '알림 수신 설정',
  stopAll: '모두 받지 않기',
  alwaysSent: '영수증과 보안 알림은 항상 발송됩니다.',
  timing: '방해 금지 시간',
  timingExplained:
    '급하지 않은 알림은 이 시간이 끝난 뒤에 보냅니다. 둘 다 비워 두면 기본 시간이 적용됩니다.',
  from: '시작',
  until: '종료',
  timeZone: '시간대',
  save: '설정 저장',
  saved: '설정이 저장되었습니다.',
  onlyOptOuts:
    '이 메시지를 보낸 뒤 주소가 바뀌어, 이 링크로는 수신 거부만 할 수 있습니다. ' +
    '다른 변경 사항은 저장되지 않았습니다. 최근 메시지의 링크를 이용해 주세요.',
  badHours: '저장되지 않았습니다. 서로 다른 시작 시각과 종료 시각을 입력하거나 둘 다 비워 주세요.',
  badZone: '저장되지 않았습니다. 목록에서 시간대를 선택해 주세요.',
  badLink: '사용할 수 없는 링크입니다',
  badLinkExplained:
    '링크가 잘렸거나 바뀌었을 수 있습니다. 설정은 변경되지 않았습니다. 메시지의 링크를 다시 열어 주세요.',
  trouble: '문제가 발생했습니다',
  troubleExplained: '변경 사항이 저장되지 않았을 수 있습니다. 잠시 후 다시 시도해 주세요.',
};

export const LANGUAGES = { en: { name: 'English', words: en }, ko: { name: '한국어', words: ko } };
export type Language = keyof typeof LANGUAGES;

/**
 * The first of the wishes that we have words for. Each is a language tag, or a browser's list of
 * them, such as `ko-KR, en;q=0.8`.
 */
export function chooseLanguage(...wishes: (string | undefined)[]): Language {
  const tags = wishes.flatMap((wish) => wish?.toLowerCase().split(',') ?? []);
  const codes = tags.map((tag) => tag.trim().split(/[-;]/)[0] ?? '');
  return codes.find((code): code is Language => Object.hasOwn(LANGUAGES, code)) ?? 'en';
}
