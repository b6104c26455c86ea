// Arabic. This is a machine translation, which no native speaker has reviewed.

import type { InboxWords, PageWords } from './en.ts';

export const pages: PageWords = {
  unsubscribe: 'إلغاء الاشتراك',
  unsubscribeFrom: 'هل تريد إلغاء الاشتراك في «{topic}»؟',
  unsubscribeExplained: 'لن تتلقى هذه الرسائل بعد الآن. ستظل الإيصالات وتنبيهات الأمان تصلك.',
  unsubscribed: 'تم إلغاء اشتراكك',
  unsubscribedFrom: '{channel}: لن نرسل إليك المزيد عن «{topic}».',
  manage: 'إدارة جميع التفضيلات',
  preferences: 'تفضيلات الإشعارات',
  reachYou: 'طرق التواصل معك',
  alwaysSent: 'تُرسَل الإيصالات وتنبيهات الأمان دائمًا.',
  timing: 'ساعات الهدوء',
  timingExplained: 'تنتظر الرسائل غير العاجلة حتى تنتهي هذه الساعات.',
  usualHours: 'اترك الحقلين فارغين لاستخدام الساعات المعتادة: {hours}.',
  from: 'من',
  until: 'إلى',
  timeZone: 'المنطقة الزمنية',
  save: 'حفظ التفضيلات',
  saved: 'تم حفظ تفضيلاتك.',
  onlyOptOuts:
    'تغيّر عنوانك بعد إرسال هذه الرسالة، لذا لا يتيح رابطها إلا إلغاء الاشتراك. لم يُحفظ أي ' +
    'شيء آخر. استخدم الرابط الموجود في رسالة أحدث.',
  badHours: 'لم يُحفظ شيء. أدخل وقتين مختلفين لساعات الهدوء، أو اتركهما فارغين.',
  badZone: 'لم يُحفظ شيء. اختر منطقة زمنية من القائمة.',
  inTenant: 'ينطبق هذا على {tenant} فقط.',
  everywhere: 'ينطبق هذا في كل مكان، وليس على {tenant} فقط.',
  unsubscribeEverywhere: 'إلغاء الاشتراك في كل مكان',
  manageEverywhere: 'الاختيار لكل مكان',
  manageInTenant: 'الاختيار لـ {tenant} فقط',
  frequency: 'عدد المرات',
  instant: 'فورًا',
  grouped: 'مجمّعة (المدة: {span})',
  daily: 'يوميًا في {time}',
  weekly: 'أسبوعيًا، {day} في {time}',
  badFrequency: 'لم يُحفظ شيء. اختر عدد المرات من القائمة.',
  leave: 'إلغاء المتابعة',
  leaveQuestion: 'هل تريد إلغاء المتابعة؟',
  leaveExplained: 'لن تصلك تحديثات أخرى بهذا الشأن، إلا ما يوجَّه إليك مباشرة.',
  left: 'تم إلغاء المتابعة',
  badLink: 'هذا الرابط لا يعمل',
  badLinkExplained:
    'ربما كان الرابط ناقصًا أو معدَّلًا. لم يتغير شيء. يُرجى فتح الرابط من الرسالة مرة أخرى.',
  trouble: 'حدث خطأ ما',
  troubleExplained: 'ربما لم يُحفظ التغيير. يُرجى المحاولة مرة أخرى بعد قليل.',
  language: 'اللغة',
};

export const channels = {
  email: 'البريد الإلكتروني',
  inbox: 'داخل التطبيق',
  push: 'الإشعارات الفورية',
  sms: 'الرسائل النصية',
  kakao: 'KakaoTalk',
  webhook: 'Webhooks',
  chat: 'الدردشة',
};

export const inbox: InboxWords = {
  title: 'الإشعارات',
  unreadCount: 'غير المقروءة: {count}',
  markRead: 'تحديد كمقروء',
  markAllRead: 'تحديد الكل كمقروء',
  loadMore: 'عرض المزيد',
  loading: 'جارٍ التحميل…',
  empty: 'لا توجد إشعارات بعد',
  error: 'حدث خطأ ما.',
  retry: 'إعادة المحاولة',
};
