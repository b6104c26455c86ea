import { quoted } from './text.ts';

/** What is wrong with an id or a phone number that a spreadsheet or a script has rewritten. */
export function damageTo(id: string): string | undefined {
  if (/^\d([.,]\d+)?E\+\d+$|^\d\.\d+E\d+$|^\d+[.,]00?$|^\d{1,3}(,\d{3})+$/i.test(id))
    return `${quoted(id)} was rewritten as a number, and may have lost digits. Export it again, with the column formatted as text`;
  if (/^(null|undefined|NaN|N\/A|#(N\/A|REF!|VALUE!|NAME\?))$/.test(id))
    return `${quoted(id)} stands for a missing value`;
  return undefined;
}
