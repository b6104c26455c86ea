import { getCountries, getExampleNumber } from 'libphonenumber-js/min';
import examples from 'libphonenumber-js/mobile/examples';
import { parsePhone } from '../../base/phone.ts';

test("every region's example mobile is read in each form in which it is written there", () => {
  const misread = getCountries().flatMap((country) => {
    const example = getExampleNumber(country, examples);
    const written = [
      example.formatNational(),
      example.formatNational({ nationalPrefix: false }),
      example.formatInternational(),
    ];
    const forms = [...written, ...written.map((form) => form.replace(/[^\d+]/g, ''))];
    return forms
      .filter((form) => parsePhone(form, country) !== example.number)
      .map((form) => `${country} ${form}`);
  });
  expect(getCountries().length).toBeGreaterThan(200);
  expect(misread).toEqual([]);
});

test.each([
  ['98765 43210', 'IN', '+919876543210'],
  ['098765 43210', 'IN', '+919876543210'],
  ['912 345-67-89', 'RU', '+79123456789'],
  ['(011) 96123-4567', 'BR', '+5511961234567'],
  ['+52 1 222 123 4567', undefined, '+522221234567'],
  ['0052 1 (222) 123-4567', 'DE', '+522221234567'],
  ['5212221234567', 'MX', '+522221234567'],
])('%j in %s is %s', (typed, country, number) => {
  expect(parsePhone(typed, country)).toBe(number);
});

test.each([
  // An American number, which would be a valid British mobile with a 0 before it.
  ['740 555 0123', 'GB'],
  ['5212221234567', undefined],
  // With a 0 before it, this is a number in Leer.
  ['4915123456789', 'DE'],
  ['98765 43210', undefined],
])("%j in %s could be someone else's, and is refused", (typed, country) => {
  expect(parsePhone(typed, country)).toBeUndefined();
});
