import fc from 'fast-check';
import { spaced, text } from './render.ts';

test.each([
  ['19.9 | times: 3', '59.7'],
  ['0.1 | plus: "0.2"', '0.3'],
  ['1 | minus: 0.9', '0.1'],
  ['1.005 | round: 2', '1.01'],
  ['-2.5 | round', '-3'],
  ['1250 | round: -2', '1300'],
  ['-1.5 | floor', '-2'],
  ['-0.5 | ceil', '0'],
  ['-1.5 | abs', '1.5'],
  ['7 | divided_by: 2', '3.5'],
  ['7 | divided_by: 2, true', '3'],
  ['-7 | modulo: 3', '2'],
  ['5.5 | modulo: 0.2', '0.1'],
  ['3 | at_least: 5 | at_most: "4"', '4'],
  ['"9007199254740993" | plus: 1', '9007199254740994'],
  ['0.00001 | times: 0.001', '0.00000001'],
  ['"0.1,0.2" | split: "," | sum', '0.3'],
  ['data.lines | sum: "price"', '0.3'],
])('%s is %s', (expression, expected) => {
  const lines = [{ price: 0.1 }, { price: '0.2' }];
  expect(text(`{{ ${expression} }}`, { lines }).text).toBe(expected);
});

test('a result is a number to a condition and to a range', () => {
  const source =
    '{% assign n = 0.1 | times: 30 %}{% if n == 3 %}{% for i in (1..n) %}{{ i }}{% endfor %}{% endif %}';
  expect(text(source).text).toBe('123');
});

test('two quotients, or two amounts that came as text, are compared as numbers', () => {
  const quotients = '{% assign a = 31 | divided_by: 3 %}{% assign b = 29 | divided_by: 3 %}';
  const source = `${quotients}{% if a > b and "19.90" < "100.00" and "a10" < "a9" %}yes{% endif %}`;
  expect(text(source).text).toBe('yes');
});

test('prices add and multiply as whole cents do', () => {
  const cents = fc.integer({ min: -10_000_000, max: 10_000_000 });
  fc.assert(
    fc.property(cents, cents, fc.nat(1000), (a, b, count) => {
      const data = { a: a / 100, b: b / 100, count };
      const total = text('{{ data.a | times: data.count | plus: data.b | times: 100 }}', data);
      expect(total.text).toBe(`${a * count + b}`);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  '1,999.00',
  '1.999,00',
  '$5',
  '5 kg',
  '1e3',
  '',
  null,
  true,
  [1],
  {},
  2 ** 53,
  '9'.repeat(500),
])('arithmetic on %j is a fault that does not hold the value', (v) => {
  for (const filters of [
    'data.v | times: 1',
    '1 | plus: data.v',
    'data.v | round',
    'data.all | sum',
  ]) {
    expect(
      text(`{{ ${filters} }}`, { v, all: [1, v] }).fault.cause.replace(' (data.v is null)', ''),
    ).toBe(
      `prints {{ ${filters} }}, which needs a number below 2^53, or plain decimal text such as "1999.00"`,
    );
  }
});

test('a null that arithmetic meets is named', () => {
  expect(text('{{ data.a | plus: data.b }}', { a: 1, b: null }).fault.cause).toMatch(
    /\(data.b is null\)$/,
  );
});

test('dividing by zero is a fault', () => {
  expect(text('{{ 1 | divided_by: 0 }}').fault.cause).toMatch(/divides by zero/);
});

test.each([
  ['1234.5 | money: "EUR"', {}, '€1,234.50'],
  ['"1234.5" | money: "eur"', { language: 'de' }, '1.234,50 €'],
  ['1234.5 | money: "EUR"', { language: 'de', locale: 'de-AT' }, '€ 1.234,50'],
  ['1234.5 | money: "EUR"', { locale: 'de-AT' }, '€1,234.50'],
  ['1234567 | money: "INR"', { locale: 'en-IN' }, '₹12,34,567.00'],
  ['1999 | money: "USD", minor: true', {}, '$19.99'],
  ['1999 | money: "JPY", minor: true', {}, '¥1,999'],
  ['1999 | money: "KWD", minor: true', {}, 'KWD 1.999'],
  // ISO 4217 gives these more decimals than people write.
  ['150000 | money: "HUF", minor: true', {}, 'HUF 1,500'],
  ['150050 | money: "IDR", minor: true', {}, 'IDR 1,500.50'],
  ['5000 | money: "IQD", minor: true', {}, 'IQD 5'],
  ['"12345678901234567890.12" | money: "USD"', {}, '$12,345,678,901,234,567,890.12'],
  ['-5 | money: "USD"', {}, '-$5.00'],
  ['1234.5 | number', { language: 'fr' }, '1 234,5'],
  ['1234.5 | number: 2', {}, '1,234.50'],
  ['nil | money: "USD"', {}, ''],
])('%s for %j is %s', (expression, reader, expected) => {
  expect(spaced(text(`{{ ${expression} }}`, {}, reader))).toBe(expected);
});

test.each([
  ['"19.99" | money: "EUR", minor: true', /needs a whole number/],
  ['5 | money', /ISO 4217/],
  ['5 | money: "EURO"', /ISO 4217/],
  ['5 | money: "UDS"', /ISO 4217/],
  ['5 | money: "EUR", cents: true', /besides a currency and minor: true/],
  ['5 | money: "EUR", minor: "false"', /besides a currency and minor: true/],
  ['"1,5" | money: "EUR"', /needs a number/],
  ['"1,5" | number', /needs a number/],
])('%s is a fault', (expression, cause) => {
  expect(text(`{{ ${expression} }}`).fault.cause).toMatch(cause);
});
