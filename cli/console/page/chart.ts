// The plots stretch to their cards. Their labels are HTML, so that text keeps its size.
import { type Child, h, svg } from './dom.ts';
import { duration, moment, number, sum, titled } from './words.ts';

export interface Series {
  name: string;
  values: (number | null)[];
}

const HEIGHT = 100;
const short = (at = ''): string => at && moment(at, { seconds: false });

/** The least of 2, 4, 6, 8, 10, 20… that is no lower, so that half of it is whole too. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value || 1)) - 1);
  return Math.max(1, Math.ceil(value / step)) * step;
}

function plot(label: string, times: string[], ticks: string[], marks: Child): Node {
  const rules = [0, HEIGHT / 2, HEIGHT].map((y) =>
    svg('line', { class: 'rule', x1: 0, x2: times.length, y1: y, y2: y }),
  );
  const box = {
    viewBox: `0 0 ${times.length} ${HEIGHT}`,
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': label,
  };
  const axis = (name: string, texts: string[]): Node =>
    h(
      'div',
      { class: name, 'aria-hidden': 'true' },
      texts.map((text) => h('span', {}, text)),
    );
  return h(
    'div',
    { class: 'plot' },
    axis('y', ticks),
    svg('svg', box, rules, marks),
    axis('x', [short(times[0]), short(times.at(-1))]),
  );
}

function figures(
  name: string,
  times: string[],
  series: Series[],
  show: (value: number) => string,
): Node {
  const rows = times.map(
    (at, index) =>
      series.some(({ values }) => values[index] !== null) &&
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, short(at)),
        series.map(({ values }) => h('td', {}, show(values[index] ?? 0))),
      ),
  );
  const head = h(
    'tr',
    {},
    ['From', ...series.map((one) => titled(one.name))].map((title) =>
      h('th', { scope: 'col' }, title),
    ),
  );
  return h(
    'details',
    {},
    h('summary', {}, 'Show as a table'),
    h(
      'section',
      { class: 'figures', tabindex: 0, 'aria-label': name },
      h('table', {}, h('thead', {}, head), h('tbody', {}, rows)),
    ),
  );
}

export function stackedBars(name: string, times: string[], series: Series[]): Child {
  const at = (index: number, some = series): number =>
    sum(some.map(({ values }) => values[index] ?? 0));
  const top = roundUp(Math.max(0, ...times.map((_, index) => at(index))));
  const bars = series.map(({ name, values }, level) =>
    values.map((value, index) => {
      if (!value) return undefined;
      const y = HEIGHT * (1 - at(index, series.slice(0, level + 1)) / top);
      const shape = {
        class: `series ${name}`,
        x: index + 0.12,
        width: 0.76,
        y,
        height: (HEIGHT * value) / top,
      };
      return svg(
        'rect',
        shape,
        svg('title', {}, `${short(times[index])}: ${number(value)} ${name}`),
      );
    }),
  );
  const totals = series.map(({ name, values }) => [name, number(sum(values.map(Number)))] as const);
  return [
    h(
      'ul',
      { class: 'legend' },
      totals.map(([name, total]) =>
        h('li', { class: `series ${name}` }, `${titled(name)} `, h('b', {}, total)),
      ),
    ),
    plot(
      `${name}: ${totals.map(([name, total]) => `${total} ${name}`).join(', ')}`,
      times,
      [top, top / 2, 0].map(number),
      bars,
    ),
    figures(name, times, series, number),
  ];
}

export function delayLine(times: string[], { name, values }: Series, goal: number): Child {
  const worst = Math.max(0, ...values.map(Number));
  const top = Math.max(2 * goal, Math.ceil(worst / goal) * goal);
  const y = (value: number): number => HEIGHT * (1 - value / top);
  // A period with nothing to send breaks the line, and "h0" leaves a dot where a point stands alone.
  const d = values
    .map((value, index) =>
      value === null
        ? ''
        : `${(values[index - 1] ?? null) === null ? 'M' : 'L'}${index + 0.5} ${y(value)}h0`,
    )
    .join('');
  const label = `p95 delay of ${name}`;
  return [
    plot(
      `${label}: at worst ${duration(worst)}, with a goal of ${duration(goal)}`,
      times,
      [duration(top), duration(top / 2), '0'],
      [
        svg('line', { class: 'goal', x1: 0, x2: times.length, y1: y(goal), y2: y(goal) }),
        svg('path', { class: `series ${name}`, d }),
      ],
    ),
    figures(label, times, [{ name: 'p95', values }], duration),
  ];
}
