/** The text part of a mail that has only HTML. */
export async function textFrom(html: string): Promise<string> {
  // Loaded on first use, so that types with a text part do not pay for it at a cold start.
  const { convertToText } = await import('./html-to-text.ts');
  return convertToText(html);
}
