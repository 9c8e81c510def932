// The home's clock. A "reading" is what that clock shows, counted in milliseconds as though it were UTC.

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const clocks = new Map<string, Intl.DateTimeFormat>();

/** How far the clock is ahead of UTC at a moment. */
export function offsetAt(time: number, timeZone: string): number {
  let clock = clocks.get(timeZone);
  if (!clock) {
    // Ten times as fast as Temporal, which counts in an export.
    clock = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    clocks.set(timeZone, clock);
  }
  const [, sign = '+', hours = '00', minutes = '00'] = /GMT([+-])(\d\d):(\d\d)/.exec(clock.format(time)) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** When the clock first shows a reading. One that it skips is put off by the length of the gap. */
export function momentOf(reading: number, timeZone: string): number {
  const [before, after] = [offsetAt(reading - DAY_MS, timeZone), offsetAt(reading + DAY_MS, timeZone)];
  return reading - ([before, after].find((offset) => offsetAt(reading - offset, timeZone) === offset) ?? before);
}
