import * as z from 'zod';
import type { Period, Step } from '../../figures/periods.ts';
import { localTime, periodOf } from '../results.ts';

/** The prompt tells the model once how to write a time. */
export const timeFields = (start: string, end = 'now') => ({
  start: z.string().optional().describe(`Default: ${start}`),
  end: z.string().optional().describe(`Default: ${end}`),
});

interface Given {
  start?: string | undefined;
  end?: string | undefined;
}

/** With no start, the period reaches back from its end by `span`, such as `-24h`. */
export function timesOf({ start, end }: Given, span: string, timeZone: string): Period {
  const last = periodOf(start || '1970-01-01', end || 'now', timeZone);
  return start ? last : periodOf(span, 'now', timeZone, last.end);
}

const MAX_CHARTED = 12;

/** What the panel draws, once the model has copied it into its reply. */
export const chartOf = (ids: string[], shown: Record<'start' | 'end', string>, step?: Step) =>
  ids.length
    ? { entity_ids: ids.slice(0, MAX_CHARTED), ...shown, ...(step === '5minute' && { period: step }) }
    : undefined;

export const shownPeriod = ({ start, end }: Period, timeZone: string) => ({
  start: localTime(start, timeZone),
  end: localTime(end, timeZone),
});
