import {
  type CountryCode,
  isSupportedCountry,
  type PhoneNumber,
  parsePhoneNumberFromString,
} from 'libphonenumber-js/min';

export const isCountry = (code: string): boolean => isSupportedCountry(code);

/** A number as people type it, in E.164. With no `country`, it must bring its own country code. */
export function parsePhone(text: string, country?: string): string | undefined {
  const typed = text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/^tel:/i, '')
    .replace(/^\((\+\d+)\)/, '$1');
  const read = (spelling: string): PhoneNumber | undefined => {
    const number = parsePhoneNumberFromString(spelling, {
      defaultCountry: country as CountryCode | undefined,
      extract: false,
    });
    return number?.isPossible() && !number.ext ? number : undefined;
  };
  const number = read(typed);
  const isMeant = number && (typed.startsWith('+') || isWrittenSo(number, digitsOf(typed)));
  return (isMeant ? number : /^00/.test(typed) ? read(`+${typed.slice(2)}`) : undefined)?.number;
}

const digitsOf = (text: string): string => text.replace(/\D/g, '');

/** Another country's number can have a length that fits, so one with no + must be written as this country writes it. */
const isWrittenSo = (number: PhoneNumber, digits: string): boolean =>
  number.isValid() &&
  (digits === digitsOf(number.formatNational()) || digits.endsWith(digitsOf(number.number)));

export const phoneRule = (country?: string): string =>
  country
    ? `must be one whole phone number, with no extension: as it is written in ${country}, or with + and its country code`
    : 'must be one whole phone number that begins with + and its country code, unless the catalog sets a country';

/** Unknown for a satellite number, and for one that fits no country of a shared code such as +1. */
export const countryOf = (e164: string): string | undefined =>
  parsePhoneNumberFromString(e164)?.country;
