import { html, nothing } from 'lit';
import '../../components/callout.ts';
import type { Schedule, ScheduleRun } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Hass } from '../../data/hass.ts';
import { t } from '../../strings/index.ts';

const TONES: Partial<Record<ScheduleRun['status'], string>> = { completed: 'good', failed: 'bad', blocked: 'bad' };

/** A schedule's times are shown in its own zone, so that they agree with its rule. */
export const timeIn = (time_zone: string, timestamp: string, { locale }: Hass) =>
  formatDateTime(timestamp, { locale: { ...locale, time_zone: 'server' }, config: { time_zone } });

/** Names the zone, unless both the home and this device are in it. */
export function ruleIn(zone: string, description: string, { config }: Hass): string {
  const isOwn = zone === config.time_zone && zone === Intl.DateTimeFormat().resolvedOptions().timeZone;
  return isOwn ? description : `${description} (${zone})`;
}

export function outlookOf({ paused, next_at, timing }: Schedule, hass: Hass): string {
  if (paused) return t('schedule.paused');
  return next_at ? t('schedule.next', { time: timeIn(timing.time_zone, next_at, hass) }) : t('schedule.finished');
}

export const statusTag = ({ status }: ScheduleRun) =>
  html`<span class="tag ${TONES[status] ?? ''}">${t(`schedule.status.${status}`)}</span>`;

export const outcomeOf = ({ problem, headline }: ScheduleRun) => problem?.message ?? headline;

/** Explains a pause that nobody asked for. */
export const pauseWarning = ({ paused }: Schedule) =>
  !paused || paused === 'person' || paused === 'all'
    ? nothing
    : html`<cb-callout level="warning">${t(`schedule.paused.${paused}`)}</cb-callout>`;
