// Every element is made here. Strings become text nodes, and nothing is ever parsed as HTML.
export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<
  string,
  string | number | boolean | undefined | ((event: Event) => unknown)
>;

export const nodes = (child: Child): (Node | string)[] =>
  Array.isArray(child) ? child.flatMap(nodes) : child ? [child] : [];

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? '' : `${value}`);
  }
  element.append(...nodes(children));
  return element;
}

export const h = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] => fill(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes, ...children: Child[]): SVGElement =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const put = (parent: Element, ...children: Child[]): void =>
  parent.replaceChildren(...nodes(children));
