const segmenter = new Intl.Segmenter();

/** A grapheme is what a reader takes for one character, such as a flag, or é in two code points. */
function firstGraphemes(text: string, most: number): string[] {
  const graphemes: string[] = [];
  for (const { segment } of segmenter.segment(text)) {
    if (graphemes.length >= most) break;
    graphemes.push(segment);
  }
  return graphemes;
}

/** `length` is in graphemes, and includes the ending. */
export function truncate(text: string, length: number, ending: string): string {
  if (text.length <= length) return text;
  const graphemes = firstGraphemes(text, length + 1);
  if (graphemes.length <= length) return text;
  const room = length - firstGraphemes(ending, length).length;
  return graphemes.slice(0, room).join('') + ending;
}
