// A timeline's geometry and its days, by the home's clock.
import { DAY_MS, HOUR_MS, offsetAt } from '../../../../../bridge/src/figures/clock.ts';
import { type Period, stepAround } from '../../../../../bridge/src/figures/periods.ts';
import type { Lane, Timeline } from '../../../data/contract.ts';
import { WIDTH } from '../plot.ts';

export const ENDINGS = ['ran', 'failed', 'stopped'] as const;
export type Ending = (typeof ENDINGS)[number];

/** Runs stand on the base line and stopped ones hang below it, so that colour need not tell them apart. */
export const BASE = 22;
export const LANE_HEIGHT = 32;
const SHORTEST_BAR = 0.35;
const NARROWEST_BAR = 6;
const WIDEST_BAR = 14;
const MOST_MARKS = 4;

export const sum = (counts: number[]) => counts.reduce((a, b) => a + b, 0);
export const periodOf = ({ start, end }: Timeline): Period => ({ start: Date.parse(start), end: Date.parse(end) });
export const fractionOf = (time: number, { start, end }: Period) => (time - start) / (end - start);

export const lanesOf = (timeline: Timeline) =>
  (['before', 'after'] as const).flatMap((side) => (timeline[side] ? [{ side, lane: timeline[side] }] : []));

function partOf(timeline: Timeline, place: number): Period {
  const { start, end } = periodOf(timeline);
  const length = timeline.part_seconds * 1000;
  return { start: start + place * length, end: Math.min(end, start + (place + 1) * length) };
}

/** Both lanes have one scale, and a single run shows beside a thousand. */
export function barsOf(timeline: Timeline, lane: Lane, ending: Ending): string {
  const most = Math.max(...lanesOf(timeline).flatMap((each) => ENDINGS.flatMap((kind) => each.lane[kind])));
  const period = periodOf(timeline);
  const slot = fractionOf(partOf(timeline, 0).end, period) * WIDTH;
  const width = Math.min(WIDEST_BAR, Math.max(NARROWEST_BAR, slot));
  const reach = (ending === 'stopped' ? LANE_HEIGHT : 0) - BASE;
  const bars = lane[ending].map((count, place) => {
    if (!count) return '';
    const { start, end } = partOf(timeline, place);
    const left = Math.min(WIDTH - width, Math.max(0, fractionOf((start + end) / 2, period) * WIDTH - width / 2));
    const height = reach * (SHORTEST_BAR + ((1 - SHORTEST_BAR) * count) / most);
    return `M${left.toFixed(1)} ${BASE}v${height.toFixed(1)}h${width.toFixed(1)}V${BASE}z`;
  });
  return bars.join('');
}

/** The first and the last are cut to the timeline. */
export function daysOf(timeline: Timeline): Period[] {
  const { start, end } = periodOf(timeline);
  const days: Period[] = [];
  for (let from = start; from < end; from = days.at(-1)?.end ?? end) {
    days.push({ start: from, end: Math.min(end, stepAround(from, 'day', timeline.time_zone).end) });
  }
  return days;
}

/** What the axis names: each day, or round hours if the recorder holds less than two days. */
export function axisOf(timeline: Timeline): { unit: 'day' | 'hour'; marks: Period[] } {
  const { start, end } = periodOf(timeline);
  if (end - start >= 2 * DAY_MS) return { unit: 'day', marks: daysOf(timeline) };
  const step = HOUR_MS * ([1, 3, 6].find((hours) => end - start <= hours * HOUR_MS * MOST_MARKS) ?? 12);
  const quarter = HOUR_MS / 4;
  const starts: number[] = [];
  for (let time = Math.ceil(start / quarter) * quarter; time < end; time += quarter) {
    if ((time + offsetAt(time, timeline.time_zone)) % step === 0) starts.push(time);
  }
  return { unit: 'hour', marks: starts.map((time, place) => ({ start: time, end: starts[place + 1] ?? end })) };
}

/** How many runs a day had, and when. Parts that follow each other make one stretch. */
export function runsIn(day: Period, timeline: Timeline, counts: number[]): { count: number; stretches: Period[] } {
  const stretches: Period[] = [];
  let count = 0;
  for (const [place, runs] of counts.entries()) {
    const part = runs ? partOf(timeline, place) : undefined;
    if (!part || part.start < day.start || part.start >= day.end) continue;
    count += runs;
    const last = stretches.at(-1);
    if (last?.end === part.start) last.end = part.end;
    else stretches.push(part);
  }
  return { count, stretches };
}
