import type { TimingInput } from './contract.ts';

export const WEEKDAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];
export const WEEKS = ['1', '2', '3', '4', '-1'] as const;
export const REPEATS = ['once', 'daily', 'weekly', 'month_day', 'month_weekday', 'yearly', 'interval'] as const;
const MINUTES_IN_A_YEAR = 366 * 24 * 60;

/** The editor's fields. Those that `repeat` does not use keep their values, for when it is changed back. */
export interface TimingForm {
  repeat: (typeof REPEATS)[number];
  date: string;
  time: string;
  zone: string;
  days: string[];
  monthDay: string;
  week: (typeof WEEKS)[number];
  weekday: string;
  every: string;
  unit: 'minutes' | 'hours';
  /** Unless blank, it takes the place of `repeat`. */
  rule: string;
}

export const repeatOf = ({ rule, repeat }: TimingForm): TimingForm['repeat'] | 'rule' =>
  rule.trim() ? 'rule' : repeat;

/** Each morning, from today as it is in `time_zone`. */
export function firstTiming(time_zone: string, now: Date): TimingInput {
  // Swedish writes dates as ISO 8601 does.
  return { start: `${now.toLocaleDateString('sv', { timeZone: time_zone })}T07:00`, time_zone, rrule: 'FREQ=DAILY' };
}

/** A rule that the fields cannot say exactly stays text. */
function fieldsOf(rule: string): Partial<TimingForm> {
  if (rule === 'FREQ=DAILY') return { repeat: 'daily' };
  if (rule === 'FREQ=YEARLY') return { repeat: 'yearly' };
  const [, days] = /^FREQ=WEEKLY;BYDAY=([A-Z,]+)$/.exec(rule) ?? [];
  if (days) return { repeat: 'weekly', days: days.split(',') };
  const [, monthDay] = /^FREQ=MONTHLY;BYMONTHDAY=(-1|[1-9]\d?)$/.exec(rule) ?? [];
  if (monthDay) return { repeat: 'month_day', monthDay };
  const [, week, weekday] = /^FREQ=MONTHLY;BYDAY=(-1|[1-4])([A-Z]{2})$/.exec(rule) ?? [];
  return weekday ? { repeat: 'month_weekday', week: week as TimingForm['week'], weekday } : { repeat: 'daily', rule };
}

export function formOf({ start, time_zone = '', rrule, every_minutes }: TimingInput): TimingForm {
  const [date = '', time = ''] = start.split('T');
  const minutes = every_minutes ?? 60;
  return {
    repeat: every_minutes ? 'interval' : 'once',
    date,
    time: time.slice(0, 5),
    zone: time_zone,
    days: WEEKDAYS.slice(0, 5),
    monthDay: '1',
    week: '1',
    weekday: 'MO',
    every: String(minutes % 60 ? minutes : minutes / 60),
    unit: minutes % 60 ? 'minutes' : 'hours',
    rule: '',
    ...(rrule && fieldsOf(rrule)),
  };
}

const minutesOf = ({ every, unit }: TimingForm) => Number(every) * (unit === 'hours' ? 60 : 1);

/** Which field has yet to be filled in. Everything else is for the Bridge to check. */
export function missingFrom(form: TimingForm): 'start' | 'days' | 'every' | undefined {
  if (!form.date || !form.time) return 'start';
  if (repeatOf(form) === 'weekly' && form.days.length === 0) return 'days';
  const minutes = minutesOf(form);
  const usable = Number.isInteger(minutes) && minutes >= 1 && minutes <= MINUTES_IN_A_YEAR;
  return repeatOf(form) === 'interval' && !usable ? 'every' : undefined;
}

export function timingOf(form: TimingForm): TimingInput {
  const recurrences = {
    once: {},
    daily: { rrule: 'FREQ=DAILY' },
    weekly: { rrule: `FREQ=WEEKLY;BYDAY=${WEEKDAYS.filter((day) => form.days.includes(day))}` },
    month_day: { rrule: `FREQ=MONTHLY;BYMONTHDAY=${form.monthDay}` },
    month_weekday: { rrule: `FREQ=MONTHLY;BYDAY=${form.week}${form.weekday}` },
    yearly: { rrule: 'FREQ=YEARLY' },
    interval: { every_minutes: minutesOf(form) },
    rule: { rrule: form.rule },
  };
  return {
    start: `${form.date}T${form.time}`,
    time_zone: form.zone.trim() || undefined,
    ...recurrences[repeatOf(form)],
  };
}
