// The plots stretch to their cards. Their labels are HTML, so that text keeps its size.

import type { VNode } from 'preact';
import type { Parent } from './parts.tsx';
import { dateAndTime, duration, number, sum, titled } from './words.ts';

export interface Series {
  name: string;
  /** @default its name */
  label?: string;
  values: (number | null)[];
}

interface ChartProps {
  title: string;
  times: string[];
  series: Series[];
}

// In a plot's own units, it is this high, and each period is 1 wide.
const HEIGHT = 100;
const BAR_MARGIN = 0.12;
const BAR_WIDTH = 0.76;

const shortTime = (at = ''): string => at && dateAndTime(at, { seconds: false });

const labelOf = ({ name, label = name }: Series): string => label;

/** The least of 2, 4, 6, 8, 10, 20… that is no lower, so that half of it is whole too. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value || 1)) - 1);
  return Math.max(1, Math.ceil(value / step)) * step;
}

const Axis = ({ name, labels }: { name: 'x' | 'y'; labels: string[] }): VNode => (
  <div class={name} aria-hidden="true">
    {labels.map((label) => (
      <span key={label}>{label}</span>
    ))}
  </div>
);

const Level = ({ look, y, width }: { look: string; y: number; width: number }): VNode => (
  <line class={look} x1={0} x2={width} y1={y} y2={y} />
);

interface PlotProps extends Parent {
  label: string;
  times: string[];
  ticks: string[];
}

const Plot = ({ label, times, ticks, children }: PlotProps): VNode => (
  <div class="plot">
    <Axis name="y" labels={ticks} />
    <svg
      viewBox={`0 0 ${times.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      {[0, HEIGHT / 2, HEIGHT].map((y) => (
        <Level key={y} look="rule" y={y} width={times.length} />
      ))}
      {children}
    </svg>
    <Axis name="x" labels={[shortTime(times[0]), shortTime(times.at(-1))]} />
  </div>
);

function DataTable({
  title,
  times,
  series,
  format,
}: ChartProps & { format(value: number): string }): VNode {
  const titles = ['From', ...series.map((one) => titled(labelOf(one)))];
  const rowAt = (at: string, period: number): VNode | false =>
    series.some(({ values }) => values[period] !== null) && (
      <tr key={at}>
        <th scope="row">{shortTime(at)}</th>
        {series.map(({ name, values }) => (
          <td key={name}>{format(values[period] ?? 0)}</td>
        ))}
      </tr>
    );
  return (
    <details>
      <summary>Show as a table</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must scroll it. */}
      <section class="figures" tabIndex={0} aria-label={title}>
        <table>
          <thead>
            <tr>
              {titles.map((one) => (
                <th key={one} scope="col">
                  {one}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{times.map(rowAt)}</tbody>
        </table>
      </section>
    </details>
  );
}

const totalIn = (period: number, series: Series[]): number =>
  sum(series.map(({ values }) => values[period] ?? 0));

/** No message may be in two of the series, or the stack would count it twice. */
export function StackedBars({ title, times, series }: ChartProps): VNode {
  const top = roundUp(Math.max(0, ...times.map((_, period) => totalIn(period, series))));
  const totalOf = ({ values }: Series): string => number(sum(values.map(Number)));
  const summary = series.map((one) => `${totalOf(one)} ${labelOf(one)}`).join(', ');

  const barsOf = (one: Series, level: number): (VNode | false)[] =>
    times.map((at, period) => {
      const value = one.values[period] ?? 0;
      const y = HEIGHT * (1 - totalIn(period, series.slice(0, level + 1)) / top);
      return (
        value > 0 && (
          <rect
            key={at}
            class={`series ${one.name}`}
            x={period + BAR_MARGIN}
            width={BAR_WIDTH}
            y={y}
            height={(HEIGHT * value) / top}
          >
            <title>{`${shortTime(at)}: ${number(value)} ${labelOf(one)}`}</title>
          </rect>
        )
      );
    });
  return (
    <>
      <ul class="legend">
        {series.map((one) => (
          <li key={one.name} class={`series ${one.name}`}>
            {titled(labelOf(one))} <b>{totalOf(one)}</b>
          </li>
        ))}
      </ul>
      <Plot label={`${title}: ${summary}`} times={times} ticks={[top, top / 2, 0].map(number)}>
        {series.map(barsOf)}
      </Plot>
      <DataTable title={title} times={times} series={series} format={number} />
    </>
  );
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

export function DelayLine({
  times,
  name,
  values,
  goal,
}: Series & { times: string[]; goal: number }): VNode {
  const worst = Math.max(0, ...values.map(Number));
  const top = Math.max(2 * goal, Math.ceil(worst / goal) * goal);
  const yOf = (value: number): number => HEIGHT * (1 - value / top);
  const title = `p95 delay of ${name}`;
  const summary = `at worst ${duration(worst)}, with a goal of ${duration(goal)}`;
  return (
    <>
      <Plot
        label={`${title}: ${summary}`}
        times={times}
        ticks={[duration(top), duration(top / 2), '0']}
      >
        <Level look="goal" y={yOf(goal)} width={times.length} />
        <path d={linePath(values, yOf)} />
      </Plot>
      <DataTable title={title} times={times} series={[{ name: 'p95', values }]} format={duration} />
    </>
  );
}
