import { contentTypeOf } from '../../channels/email/content-type.ts';

const SLIDES = 'application/vnd.openxmlformats-officedocument.presentationml.presentation';

test.each([
  ['text/calendar; method=REQUEST', 'text/calendar; method=REQUEST'],
  ['Text/Calendar;charset="UTF-8";method=CANCEL', 'text/calendar; method=CANCEL; charset=UTF-8'],
  ['text/csv; charset=euc-kr; name="other.exe"', 'text/csv; charset=euc-kr'],
  ['text/plain; a="b\r\nBcc: x"', 'text/plain'],
  [`${SLIDES}; charset=binary`, SLIDES],
  ['pdf', 'application/octet-stream'],
  [undefined, 'application/octet-stream'],
])('a file stored as %j goes as %j', (stored, header) => {
  expect(contentTypeOf(stored)).toBe(header);
});
