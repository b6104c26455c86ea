/** The text part of a mail that has only HTML. */
export async function textFrom(html: string): Promise<string> {
  // Loaded on first use, so that types with a text part do not pay for it at a cold start.
  const { convert } = await import('html-to-text');
  const headingsAsWritten = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
    selector,
    options: { uppercase: false },
  }));
  const text = convert(html, {
    wordwrap: false,
    selectors: [
      ...headingsAsWritten,
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      { selector: 'img', format: 'skip' },
      { selector: 'title', format: 'skip' },
      // A row becomes a line, with its cells apart. By default they would run together.
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({
        selector,
        format: 'inlineSurround',
        options: { prefix: ' ', suffix: ' ' },
      })),
    ],
  });
  // Drops the spaces that the cells leave at a line's ends. A list item keeps its indent.
  return text.replace(/^ (?!\*|\d+\.)| +$/gm, '');
}
