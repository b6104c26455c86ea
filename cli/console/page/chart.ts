// The plots stretch to their cards. Their labels are HTML, so that text keeps its size.

import { type Child, h, svg } from './dom.ts';
import { dateAndTime, duration, number, sum, titled } from './words.ts';

export interface Series {
  name: string;
  values: (number | null)[];
}

// In a plot's own units, it is this high, and each period is 1 wide.
const HEIGHT = 100;
const BAR_MARGIN = 0.12;
const BAR_WIDTH = 0.76;

const shortTime = (at = ''): string => at && dateAndTime(at, { seconds: false });

/** The least of 2, 4, 6, 8, 10, 20… that is no lower, so that half of it is whole too. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value || 1)) - 1);
  return Math.max(1, Math.ceil(value / step)) * step;
}

function axis(name: 'x' | 'y', labels: string[]): Node {
  const spans = labels.map((label) => h('span', {}, label));
  return h('div', { class: name, 'aria-hidden': 'true' }, spans);
}

function plot(label: string, times: string[], ticks: string[], marks: Child): Node {
  const gridLines = [0, HEIGHT / 2, HEIGHT].map((y) =>
    svg('line', { class: 'rule', x1: 0, x2: times.length, y1: y, y2: y }),
  );
  const box = {
    viewBox: `0 0 ${times.length} ${HEIGHT}`,
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': label,
  };
  return h(
    'div',
    { class: 'plot' },
    axis('y', ticks),
    svg('svg', box, gridLines, marks),
    axis('x', [shortTime(times[0]), shortTime(times.at(-1))]),
  );
}

function dataTable(
  name: string,
  times: string[],
  series: Series[],
  format: (value: number) => string,
): Node {
  const titles = ['From', ...series.map((one) => titled(one.name))];
  const headers = titles.map((title) => h('th', { scope: 'col' }, title));
  const rows = times.map((at, period) => {
    if (series.every(({ values }) => values[period] === null)) return undefined;
    const cells = series.map(({ values }) => h('td', {}, format(values[period] ?? 0)));
    return h('tr', {}, h('th', { scope: 'row' }, shortTime(at)), cells);
  });
  const table = h('table', {}, h('thead', {}, h('tr', {}, headers)), h('tbody', {}, rows));
  return h(
    'details',
    {},
    h('summary', {}, 'Show as a table'),
    h('section', { class: 'figures', tabindex: 0, 'aria-label': name }, table),
  );
}

const totalIn = (period: number, series: Series[]): number =>
  sum(series.map(({ values }) => values[period] ?? 0));

/** `top` is the value at the top of the plot. */
function bars(times: string[], series: Series[], top: number): Child {
  return series.map(({ name, values }, level) => {
    const thisAndBelow = series.slice(0, level + 1);
    return values.map((value, period) => {
      if (!value) return undefined;
      const shape = {
        class: `series ${name}`,
        x: period + BAR_MARGIN,
        width: BAR_WIDTH,
        y: HEIGHT * (1 - totalIn(period, thisAndBelow) / top),
        height: (HEIGHT * value) / top,
      };
      const tooltip = `${shortTime(times[period])}: ${number(value)} ${name}`;
      return svg('rect', shape, svg('title', {}, tooltip));
    });
  });
}

export function stackedBars(title: string, times: string[], series: Series[]): Child {
  const highest = Math.max(0, ...times.map((_, period) => totalIn(period, series)));
  const top = roundUp(highest);
  const ticks = [top, top / 2, 0].map(number);
  const totals = series.map(({ name, values }) => ({
    name,
    total: number(sum(values.map(Number))),
  }));
  const legend = totals.map(({ name, total }) =>
    h('li', { class: `series ${name}` }, `${titled(name)} `, h('b', {}, total)),
  );
  const summary = totals.map(({ name, total }) => `${total} ${name}`).join(', ');
  return [
    h('ul', { class: 'legend' }, legend),
    plot(`${title}: ${summary}`, times, ticks, bars(times, series, top)),
    dataTable(title, times, series, number),
  ];
}

/** The `d` of an SVG path. A period with no value, in which nothing was sent, breaks the line. */
function linePath(values: Series['values'], yOf: (value: number) => number): string {
  const steps = values.map((value, period) => {
    if (value === null) return '';
    const startsLine = (values[period - 1] ?? null) === null;
    // "h0" leaves a dot where a point stands alone.
    return `${startsLine ? 'M' : 'L'}${period + 0.5} ${yOf(value)}h0`;
  });
  return steps.join('');
}

export function delayLine(times: string[], { name, values }: Series, goal: number): Child {
  const worst = Math.max(0, ...values.map(Number));
  const top = Math.max(2 * goal, Math.ceil(worst / goal) * goal);
  const ticks = [duration(top), duration(top / 2), '0'];
  const yOf = (value: number): number => HEIGHT * (1 - value / top);
  const marks = [
    svg('line', { class: 'goal', x1: 0, x2: times.length, y1: yOf(goal), y2: yOf(goal) }),
    svg('path', { class: `series ${name}`, d: linePath(values, yOf) }),
  ];
  const title = `p95 delay of ${name}`;
  const summary = `at worst ${duration(worst)}, with a goal of ${duration(goal)}`;
  return [
    plot(`${title}: ${summary}`, times, ticks, marks),
    dataTable(title, times, [{ name: 'p95', values }], duration),
  ];
}
