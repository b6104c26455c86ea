/** In pixels: between the panel and the bell, and between the panel and the window's edges. */
export const GAP = 8;

export const STYLE = `
:host {
  display: inline-block;
}

.bell {
  position: relative;
  display: grid;
  place-items: center;
  width: 40px;
  height: 40px;
  border-radius: 50%;
}
.bell:hover,
.read:hover {
  background: color-mix(in srgb, currentColor 10%, transparent);
}
svg {
  width: 22px;
  height: 22px;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.8;
  stroke-linecap: round;
  stroke-linejoin: round;
}
.badge {
  position: absolute;
  top: 1px;
  right: 0;
  min-width: 18px;
  padding: 0 5px;
  border-radius: 9px;
  direction: ltr;
  white-space: nowrap;
  background: var(--postroom-badge, #d1242f);
  color: #fff;
  font:
    600 11px / 18px system-ui,
    sans-serif;
}
.badge:dir(rtl) {
  right: auto;
  left: 0;
}

.panel {
  inset: auto;
  margin: 0;
  padding: 0;
  width: min(var(--postroom-width, 380px), 100vw - ${2 * GAP}px);
  border: 1px solid var(--line);
  border-radius: var(--postroom-radius, 12px);
  box-shadow: 0 12px 36px #0003;
  background: var(--surface);
  color: var(--text);
  font-size: 14px;
  line-height: 1.45;
  text-align: start;
  white-space: normal;
  overscroll-behavior: contain;
  scroll-padding-top: 52px;
  outline: 0;
}
.head {
  position: sticky;
  top: 0;
  z-index: 2;
  background: var(--surface);
}
.head > * {
  border-bottom: 1px solid var(--line);
}
.top {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
  min-height: 52px;
  padding-inline: 16px 8px;
}
.more {
  width: 100%;
  padding: 12px;
  border-top: 1px solid var(--line);
  border-radius: 0;
}

ul {
  margin: 0;
  padding: 0;
  list-style: none;
}
li {
  position: relative;
  padding-block: 12px;
  padding-inline: 16px 48px;
  overflow-wrap: anywhere;
}
li + li {
  border-top: 1px solid var(--line);
}
li.unread {
  background: color-mix(in srgb, var(--accent) 6%, transparent);
}
li:has(a:hover) {
  background: color-mix(in srgb, var(--accent) 10%, transparent);
}
.title {
  display: block;
  color: inherit;
  text-decoration: none;
}
.unread .title {
  font-weight: 600;
}
a::after {
  content: '';
  position: absolute;
  inset: 0;
}
a:focus-visible {
  outline: 0;
}
a:focus-visible::after {
  outline: 2px solid var(--accent);
  outline-offset: -2px;
}
li p {
  margin: 2px 0 0;
  color: var(--muted);
  white-space: pre-line;
}
/* An item with no link is shown whole, since there is nowhere else to read it. */
li a + p {
  display: -webkit-box;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 4;
  overflow: hidden;
}
time {
  display: block;
  margin-top: 4px;
  color: var(--muted);
  font-size: 12px;
}
.read {
  position: absolute;
  z-index: 1;
  top: 6px;
  inset-inline-end: 8px;
  display: grid;
  place-items: center;
  width: 32px;
  height: 32px;
  border-radius: 50%;
  color: var(--accent);
}
.read::before {
  content: '';
  border: 5px solid;
  border-radius: 50%;
}
`;
