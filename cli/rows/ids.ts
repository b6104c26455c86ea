import { quoted } from './text.ts';

/** Such as 1.23E+11, 42.0 or 1,234. */
const REWRITTEN_NUMBER = /^\d([.,]\d+)?E\+\d+$|^\d\.\d+E\d+$|^\d+[.,]00?$|^\d{1,3}(,\d{3})+$/i;
const MISSING_VALUE = /^(null|undefined|NaN|N\/A|#(N\/A|REF!|VALUE!|NAME\?))$/;

/** What is wrong with an id or a phone number that a spreadsheet or a script has rewritten. */
export function damageTo(id: string): string | undefined {
  if (REWRITTEN_NUMBER.test(id)) {
    const cure = 'Export it again, with the column formatted as text';
    return `${quoted(id)} was rewritten as a number, and may have lost digits. ${cure}`;
  }
  if (MISSING_VALUE.test(id)) return `${quoted(id)} stands for a missing value`;
  return undefined;
}
