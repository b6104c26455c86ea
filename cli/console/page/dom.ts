// Every element is made here. Strings become text nodes, and nothing is ever parsed as HTML.

/** A falsy child is left out, so that `condition && node` can be written among the children. */
export type Child = Node | string | false | null | undefined | Child[];

type Listener = (event: Event) => unknown;
/** A function, under a name such as `onclick`, is added as a listener. */
type Attributes = Record<string, string | number | boolean | undefined | Listener>;

function flatten(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else element.setAttribute(name, value === true ? '' : `${value}`);
  }
  element.append(...flatten(children));
  return element;
}

/** Makes an HTML element. */
export const h = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] => fill(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes, ...children: Child[]): SVGElement =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const setChildren = (parent: Element, ...children: Child[]): void =>
  parent.replaceChildren(...flatten(children));
