// Counts, times and calls in a householder's words.
import type { HomeSnapshot } from '../../link/home.ts';
import { type Config, someOf } from '../model/config.ts';
import { nameOf } from '../model/entities.ts';
import { clip } from '../results.ts';

const DEEDS = new Map(
  Object.entries({
    turn_on: 'turned on',
    turn_off: 'turned off',
    toggle: 'toggled',
    lock: 'locked',
    unlock: 'unlocked',
    open_cover: 'opened',
    close_cover: 'closed',
    open_valve: 'opened',
    close_valve: 'closed',
    press: 'pressed',
    start: 'started',
    cancel: 'cancelled',
    pause: 'paused',
    media_pause: 'paused',
    increment: 'counted up',
    decrement: 'counted down',
    reset: 'reset',
    alarm_disarm: 'disarmed',
  }),
);

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

export const several = (count: number, thing: string) =>
  `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;

export const timesOf = (count: number) => (count === 1 ? 'once' : count === 2 ? 'twice' : several(count, 'time'));

export const sentence = (text: string) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?!]$/.test(text) ? '' : '.'}`;

/** In its largest units, by default two. */
export function durationOf(seconds: number, units = 2): string {
  let rest = Math.round(seconds);
  const parts = UNITS.map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? several(count, unit) : '';
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? '0 seconds'
    : parts
        .slice(first, first + units)
        .filter(Boolean)
        .join(' ');
}

export const afterOf = (seconds: number) => (seconds < 0.5 ? 'at the start' : `after ${durationOf(seconds)}`);

/** To the nearest second. The twin's times are rounded, so 06:30 may come as a moment before. */
export const instantAfter = (startedAt: string, seconds: number) =>
  Math.round(Date.parse(startedAt) / 1000 + seconds) * 1000;

export function dayAndTimeOf(startedAt: string, seconds: number, { config }: HomeSnapshot): string {
  const time = new Date(instantAfter(startedAt, seconds));
  const show = (parts: Intl.DateTimeFormatOptions) =>
    time.toLocaleString('en-GB', { ...parts, timeZone: config.time_zone });
  return `on ${show({ weekday: 'long' })} at ${show({ hour: '2-digit', minute: '2-digit' })}`;
}

export const namesOf = (ids: string[], snapshot: HomeSnapshot) =>
  someOf(
    ids.map((id) => nameOf(id, snapshot)),
    3,
  );

export const shown = (value: unknown) =>
  clip(
    typeof value === 'string' && /\s/.test(value)
      ? `“${value}”`
      : typeof value === 'string'
        ? value
        : JSON.stringify(value ?? null),
    120,
  );

export const valuesOf = (values: Config = {}) =>
  someOf(Object.entries(values).map(([name, value]) => `${name.replaceAll('_', ' ')} ${shown(value)}`));

export const withValues = (text: string, values: Config = {}) =>
  Object.keys(values).length > 0 ? `${text} (${valuesOf(values)})` : text;

/** Follows "would have", such as "turned on Hall light". */
export function deedOf(action: string, entityIds: string[], snapshot: HomeSnapshot): string {
  const [domain, name = ''] = action.split('.');
  const names = namesOf(entityIds, snapshot);
  if (domain === 'notify' || action === 'persistent_notification.create') {
    return `sent a notification through ${names || (domain === 'notify' ? name.replaceAll('_', ' ') : 'Home Assistant')}`;
  }
  if (domain === 'script' && !names && !DEEDS.has(name)) return `run the script ${nameOf(action, snapshot)}`;
  const deed = DEEDS.get(name) ?? (/^(set|select)_/.test(name) ? 'set' : undefined);
  if (!names) return `called ${action}`;
  return deed ? `${deed} ${names}` : `called ${action} on ${names}`;
}
