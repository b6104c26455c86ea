import {
  type CountryCode,
  isSupportedCountry,
  type PhoneNumber,
  parsePhoneNumberFromString,
} from 'libphonenumber-js/min';

export const isCountry = (code: string): boolean => isSupportedCountry(code);

/**
 * Reads a number as people type it, and gives it in E.164. With no `country`, it must bring its own
 * country code.
 */
export function parsePhone(text: string, country?: string): string | undefined {
  const typed = withoutMexicanOne(tidy(text), country);
  const number = possibleNumber(typed, country);
  if (number && (typed.startsWith('+') || isWrittenAsUsual(number, typed))) return number.number;
  // Many countries dial 00 in place of +.
  if (typed.startsWith('00')) return possibleNumber(`+${typed.slice(2)}`, country)?.number;
  return undefined;
}

/** Undoes full-width digits, invisible characters, a `tel:` and the brackets of `(+82)`. */
function tidy(text: string): string {
  const visible = text.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const bare = visible.trim().replace(/^tel:/i, '');
  return bare.replace(/^\((\+\d+)\)/, '$1');
}

/** Until 2019, a Mexican mobile had a 1 after its country code. WhatsApp still writes it. */
function withoutMexicanOne(text: string, country: string | undefined): string {
  const start = country === 'MX' ? /^(?:\+|00)?521(\d{10})$/ : /^(?:\+|00)521(\d{10})$/;
  const [, national] = start.exec(text.replace(/[\s().-]/g, '')) ?? [];
  return national ? `+52${national}` : text;
}

function possibleNumber(text: string, country: string | undefined): PhoneNumber | undefined {
  const defaultCountry = country as CountryCode | undefined;
  const number = parsePhoneNumberFromString(text, { defaultCountry, extract: false });
  return number?.isPossible() && !number.ext ? number : undefined;
}

const digitsOf = (text: string): string => text.replace(/\D/g, '');

/**
 * Another country's number can have a length that fits. So one with no + must be valid, and be
 * written as this country writes it, or else in full with its country code.
 */
function isWrittenAsUsual(number: PhoneNumber, typed: string): boolean {
  if (!number.isValid()) return false;
  const digits = digitsOf(typed);
  const usualForms = [
    number.formatNational(),
    // This drops the leading 0 only where people do, as in India.
    number.formatNational({ nationalPrefix: false }),
    // And in Brazil, people add one that the standard form lacks.
    `0${number.nationalNumber}`,
  ];
  return usualForms.map(digitsOf).includes(digits) || digits.endsWith(digitsOf(number.number));
}

/** What to tell someone whose number `parsePhone` refused. */
export function phoneRule(country?: string): string {
  if (country) {
    return (
      'must be one whole phone number, with no extension: ' +
      `as it is written in ${country}, or with + and its country code`
    );
  }
  return (
    'must be one whole phone number that begins with + and its country code, ' +
    'unless the catalog sets a country'
  );
}

/** Unknown for a satellite number, and for one that fits no country of a shared code such as +1. */
export const countryOf = (e164: string): string | undefined =>
  parsePhoneNumberFromString(e164)?.country;
