import type { Hass } from './hass.ts';

const DAY_MS = 86_400_000;
export const HOUR_CYCLES: Record<string, 'h12' | 'h23'> = { '12': 'h12', '24': 'h23' };

type Locale = Pick<Hass, 'locale'> & { config: Pick<Hass['config'], 'time_zone'> };

const timeZoneOf = ({ locale, config }: Locale) => (locale.time_zone === 'server' ? config.time_zone : undefined);

/** Follows the language, clock and time zone in the user's Home Assistant profile. */
export function formatDateTime(timestamp: string, hass: Locale): string {
  const { language, time_format } = hass.locale;
  const date = new Date(timestamp);
  return date.toLocaleString(time_format === 'system' ? undefined : language, {
    weekday: 'short',
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    hourCycle: HOUR_CYCLES[time_format],
    timeZone: timeZoneOf(hass),
  });
}

/** Gives a function that sorts a moment into a heading by calendar days before `now`. */
export function recency(hass: Locale, now: Date) {
  const calendar = new Intl.DateTimeFormat('en-US', { timeZone: timeZoneOf(hass) });
  const day = (date: Date) => Date.parse(`${calendar.format(date)} UTC`) / DAY_MS;
  const today = day(now);
  return (timestamp: string) => {
    const age = today - day(new Date(timestamp));
    if (age <= 0) return 'today';
    if (age === 1) return 'yesterday';
    return age <= 7 ? 'this_week' : 'older';
  };
}

export function formatCountdown(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
