import { HOUR_CYCLES } from '../../../data/format.ts';
import type { Hass } from '../../../data/hass.ts';

/** In the user's language, but always by the home's clock, which is the one that automations go by. */
export function clockWords({ language, time_format }: Hass['locale'], timeZone: string) {
  const clock = { hourCycle: HOUR_CYCLES[time_format], timeZone };
  const words = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat(time_format === 'system' ? undefined : language, { ...options, ...clock }).format;
  return {
    day: words({ weekday: 'short' }),
    hour: words({ hour: 'numeric', minute: '2-digit' }),
    date: words({ weekday: 'short', month: 'short', day: 'numeric' }),
  };
}
