/**
 * Zones that IANA has renamed. `Intl` takes either name, and answers with the old one, since CLDR
 * never changes an id.
 */
const RENAMED: Record<string, string> = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Buenos_Aires': 'America/Argentina/Buenos_Aires',
  'America/Catamarca': 'America/Argentina/Catamarca',
  'America/Coral_Harbour': 'America/Atikokan',
  'America/Cordoba': 'America/Argentina/Cordoba',
  'America/Godthab': 'America/Nuuk',
  'America/Indianapolis': 'America/Indiana/Indianapolis',
  'America/Jujuy': 'America/Argentina/Jujuy',
  'America/Louisville': 'America/Kentucky/Louisville',
  'America/Mendoza': 'America/Argentina/Mendoza',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
};

export const presentNameOf = (zone: string): string => RENAMED[zone] ?? zone;

/** Reads a zone's name in any letter case, and gives the name that it has today. */
export function parseTimeZone(text: string): string | undefined {
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone: text.trim() });
    return presentNameOf(format.resolvedOptions().timeZone);
  } catch {
    return undefined;
  }
}

export const allTimeZones = (): string[] =>
  Intl.supportedValuesOf('timeZone').map(presentNameOf).sort();
