// The geometry of a chart, in a box of WIDTH by HEIGHT that the page stretches to fit.
import type { Span } from '../../data/history.ts';

export const WIDTH = 1000;
export const HEIGHT = 100;

export interface Scale {
  low: number;
  high: number;
}

const fraction = (value: number, { low, high }: Scale) => Math.min(1, Math.max(0, (value - low) / (high - low)));
const xOf = (time: number, times: Scale) => Math.round(fraction(time, times) * WIDTH);
const yOf = (value: number, values: Scale) => Number(((1 - fraction(value, values)) * HEIGHT).toFixed(1));

/** Round values that enclose the data, lowest first. */
export function ticksFor(values: number[]): number[] {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const [low, high] = least < most ? [least, most] : [least ? least - 1 : 0, most + 1];
  const rough = (high - low) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}

/** Steps, since a state holds until the next. Readings that share a column become one stroke over their range. */
export function linePath(spans: Span[], times: Scale, values: Scale): string {
  const columns: { x: number; to: number; ys: number[]; joined: boolean }[] = [];
  let heldUntil: number | undefined;
  for (const { start, end, value } of spans) {
    if (value === null) continue;
    const [x, to, y] = [xOf(start, times), xOf(end, times), yOf(value, values)];
    const last = columns.at(-1);
    if (last?.x === x) Object.assign(last, { to, ys: [Math.min(y, ...last.ys), Math.max(y, ...last.ys), y] });
    else columns.push({ x, to, ys: [y], joined: heldUntil === start });
    heldUntil = end;
  }
  return columns.map(({ x, to, ys, joined }) => `${joined ? 'V' : `M${x} `}${ys.join('V')}H${to}`).join('');
}

/** The bars of one series, which is number `place` of `count` that stand side by side. */
export function barsPath(spans: Span[], times: Scale, values: Scale, place: number, count: number): string {
  const floor = yOf(0, values);
  return spans
    .map(({ start, end, value }) => {
      const slot = xOf(end, times) - xOf(start, times);
      const width = (slot * 0.76) / count;
      const left = xOf(start, times) + slot * 0.12 + width * place;
      return value ? `M${left.toFixed(1)} ${floor}V${yOf(value, values)}h${width.toFixed(1)}V${floor}z` : '';
    })
    .join('');
}

/** A band wherever the state was `state`. The briefest still shows. */
export function bandsPath(spans: Span<string>[], state: string, times: Scale): string {
  const bands = spans
    .filter(({ value }) => value === state)
    .map(({ start, end }) => {
      const left = Math.min(xOf(start, times), WIDTH - 3);
      return `M${left} 0H${Math.max(xOf(end, times), left + 3)}V${HEIGHT}H${left}z`;
    });
  return [...new Set(bands)].join('');
}
