// What every home tool's results share: a bound, pages, and the home's own time.
import { Temporal } from 'temporal-polyfill';
import * as z from 'zod';
import { Refusal } from '../contract/refusal.ts';
import { offsetAt } from '../figures/clock.ts';
import type { Period } from '../figures/periods.ts';

/** About 5,000 tokens of JSON. Codex cuts the middle out of a result of twice that. */
export const MAX_RESULT_CHARS = 16_000;

/** The input that asks for a later page. Unbounded above, since zod's own bound would cost tokens in each tool. */
export const Offset = z.number().min(0).transform(Math.floor).optional().describe('A next_offset');

export interface Page<Item> {
  items: Item[];
  total: number;
  next_offset?: number;
  cut?: string;
}

export const clip = (text: string, max = MAX_RESULT_CHARS) =>
  text.length <= max ? text : `${text.slice(0, max).toWellFormed()}… [cut: ${text.length - max} more characters]`;

/** Shortens the long texts and lists inside a value until its JSON fits, and marks each cut. */
export function bounded(value: unknown, max = MAX_RESULT_CHARS): unknown {
  let shown = value;
  for (let room = max; JSON.stringify(shown ?? null).length > max; room >>= 1) {
    if (room < 50) return clip(JSON.stringify(value), max >> 1);
    shown = shortened(value, room);
  }
  return shown;
}

function shortened(value: unknown, room: number): unknown {
  if (typeof value === 'string') return clip(value, room);
  if (typeof value !== 'object' || value === null) return value;
  if (!Array.isArray(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, shortened(each, room)]));
  }
  const kept = value.slice(0, Math.ceil(room / 20)).map((each) => shortened(each, room));
  return kept.length < value.length ? [...kept, `[cut: ${value.length - kept.length} more]`] : kept;
}

interface Paging<Item> {
  offset?: number | undefined;
  limit?: number;
  maxChars?: number;
  /** Called only for the items of this page. */
  show?: (item: Item) => unknown;
}

/** As many items from `offset` on as fit, and how to get the rest. */
export function pageOf<Item>(all: Item[], paging: Paging<Item> = {}): Page<unknown> {
  const { offset = 0, limit = 100, maxChars = MAX_RESULT_CHARS, show = (item) => item } = paging;
  const items: unknown[] = [];
  let room = maxChars;
  for (const item of all.slice(offset, offset + limit)) {
    const shown = bounded(show(item), maxChars);
    room -= JSON.stringify(shown).length + 1;
    if (room < 0 && items.length) break;
    items.push(shown);
  }
  const next = offset + items.length;
  if (next >= all.length) return { items, total: all.length };
  const cut = `${all.length - next} more. Narrow the request, or repeat it with offset ${next}.`;
  return { items, total: all.length, next_offset: next, cut };
}

/** A page of items that come in pieces. It reads no further than it must, so only the last page has a total. */
export async function pageFrom<Item>(pieces: AsyncIterable<Item[]>, paging: Paging<Item>) {
  const { offset = 0, limit = 100 } = paging;
  const wanted: Item[] = [];
  let total = 0;
  for await (const piece of pieces) {
    wanted.push(...piece.slice(Math.max(0, offset - total), offset + limit + 1 - total));
    total += piece.length;
    if (wanted.length > limit) break;
  }
  const { items } = pageOf(wanted, { ...paging, offset: 0 });
  if (items.length === wanted.length) return { items, total };
  const next = offset + items.length;
  return { items, next_offset: next, cut: `There are more. Narrow the request, or repeat it with offset ${next}.` };
}

/** Leaves out the fields that say nothing: null, empty text and empty lists. */
export const compact = (fields: Record<string, unknown>) =>
  Object.fromEntries(
    Object.entries(fields).filter(
      ([, value]) => value != null && value !== '' && !(Array.isArray(value) && !value.length),
    ),
  );

/** ISO 8601 on the home's clock, with its offset. A number is milliseconds since 1970. */
export function localTime(time: number | string | Date, timeZone: string): string {
  const instant = new Date(time).getTime();
  const offset = offsetAt(instant, timeZone);
  const shown = `${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
  return new Date(instant + offset).toISOString().slice(0, 19) + shown;
}

const INSTANT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Puts every timestamp inside a value on the home's clock. Home Assistant writes most in UTC. */
export function withLocalTimes<Value>(value: Value, timeZone: string): Value {
  const convert = (_: string, each: unknown) =>
    typeof each === 'string' && INSTANT.test(each) && !Number.isNaN(Date.parse(each))
      ? localTime(each, timeZone)
      : each;
  return value === undefined ? value : JSON.parse(JSON.stringify(value, convert));
}

const UNITS = { m: 'minutes', h: 'hours', d: 'days', w: 'weeks' } as const;
const DAYS = new Map([
  ['yesterday', -1],
  ['today', 0],
  ['tomorrow', 1],
]);

/** Reads `now`, `today`, `-24h`, `+7d`, a date or a time. Without an offset it is on the home's clock. */
export function parseTime(given: string, timeZone: string, now = Date.now()): number {
  const text = given.trim().toLowerCase();
  if (text === 'now') return now;
  try {
    const present = Temporal.Instant.fromEpochMilliseconds(now).toZonedDateTimeISO(timeZone);
    const days = DAYS.get(text);
    if (days !== undefined) return present.add({ days }).startOfDay().epochMilliseconds;
    const [, amount, unit] = /^([+-]\d{1,5}) ?([mhdw])$/.exec(text) ?? [];
    if (unit) return present.add({ [UNITS[unit as keyof typeof UNITS]]: Number(amount) }).epochMilliseconds;
    if (/[t ].*(z|[+-]\d\d(:?\d\d)?)$/.test(text)) return Temporal.Instant.from(text).epochMilliseconds;
    return Temporal.PlainDateTime.from(text).toZonedDateTime(timeZone).epochMilliseconds;
  } catch (cause) {
    const message = `${JSON.stringify(given)} is not a time. Write it like 2026-03-01T18:30, 2026-03-01, today or -24h.`;
    throw new Refusal(400, 'invalid_time', message, { cause });
  }
}

export function periodOf(start: string, end: string, timeZone: string, now = Date.now()): Period {
  const period = { start: parseTime(start, timeZone, now), end: parseTime(end, timeZone, now) };
  if (period.start < period.end) return period;
  const [from, to] = [period.start, period.end].map((time) => localTime(time, timeZone));
  throw new Refusal(400, 'invalid_time', `The start, ${from}, has to be before the end, ${to}.`);
}
