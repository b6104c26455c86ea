// The elements build nodes and never parse markup, so a strict CSP has nothing to refuse.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function show(element: HTMLElement, text: string, isVisible = true): void {
  // Writing the same text again would make a screen reader repeat it.
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !isVisible;
}
