import { css, html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { dropdown, labelled, typed } from '../../components/fields.ts';
import type { Session } from '../../data/session.ts';
import { REPEATS, repeatOf, type TimingForm, WEEKDAYS, WEEKS } from '../../data/timing.ts';
import { t } from '../../strings/index.ts';
import './preview.ts';

type Change = (patch: Partial<TimingForm>) => void;

const SHORTEST_MONTH = 28;

/** 1 January 2024 was a Monday. */
const weekdays = (language: string, weekday: 'long' | 'short') =>
  WEEKDAYS.map((value, index) => ({
    value,
    label: new Date(2024, 0, index + 1).toLocaleDateString(language, { weekday }),
  }));

function weekly({ days }: TimingForm, change: Change, language: string) {
  const toggle = (day: string) =>
    change({ days: days.includes(day) ? days.filter((each) => each !== day) : [...days, day] });
  return html`<fieldset><legend>${t('timing.days')}</legend><div class="days">
    ${weekdays(language, 'short').map(
      ({ value, label }) =>
        html`<label><input type="checkbox" .checked=${live(days.includes(value))} @change=${() => toggle(value)}>${label}</label>`,
    )}
  </div></fieldset>`;
}

function onDate({ monthDay }: TimingForm, change: Change) {
  const dates = Array.from({ length: 31 }, (_, index) => ({ value: `${index + 1}`, label: `${index + 1}` }));
  const choices = [...dates, { value: '-1', label: t('timing.last_day') }];
  const help = Number(monthDay) > SHORTEST_MONTH ? t('timing.short_months') : undefined;
  return dropdown(t('timing.month_day'), monthDay, choices, (monthDay) => change({ monthDay }), help);
}

function onWeekday({ week, weekday }: TimingForm, change: Change, language: string) {
  const weeks = WEEKS.map((value) => ({ value, label: t(`timing.week.${value}`) }));
  return html`<div class="pair">
    ${dropdown(t('timing.week'), week, weeks, (week) => change({ week }))}
    ${dropdown(t('timing.weekday'), weekday, weekdays(language, 'long'), (weekday) => change({ weekday }))}
  </div>`;
}

function interval({ every, unit }: TimingForm, change: Change) {
  const units = (['minutes', 'hours'] as const).map((value) => ({ value, label: t(`timing.unit.${value}`) }));
  return html`<div class="pair">
    ${labelled(t('timing.every'), html`<input class="field" type="number" min="1" required .value=${live(every)} @input=${typed((every) => change({ every }))}>`)}
    ${dropdown(t('timing.unit'), unit, units, (unit) => change({ unit }))}
  </div>`;
}

const DETAILS: Partial<Record<ReturnType<typeof repeatOf>, typeof weekly>> = {
  weekly,
  month_day: onDate,
  month_weekday: onWeekday,
  interval,
};

const advanced = ({ rule, zone }: TimingForm, change: Change, open: boolean) => html`<details ?open=${open}>
  <summary>${t('timing.advanced')}</summary>
  <div class="stack">
    ${labelled(
      t('timing.rule'),
      html`<input class="field code" maxlength="4000" autocomplete="off" autocapitalize="off" spellcheck="false"
        placeholder="FREQ=WEEKLY;INTERVAL=2;BYDAY=SA" .value=${rule} @input=${typed((rule) => change({ rule }))}>`,
      t('timing.rule_help'),
    )}
    ${labelled(
      t('timing.zone'),
      html`<input class="field" list="zones" maxlength="100" autocomplete="off" spellcheck="false"
        .value=${zone} @input=${typed((zone) => change({ zone }))}>`,
    )}
    <datalist id="zones">${Intl.supportedValuesOf('timeZone').map((name) => html`<option value=${name}></option>`)}</datalist>
  </div>
</details>`;

export function timingFields(session: Session, form: TimingForm, change: Change, showAdvanced: boolean) {
  const repeat = repeatOf(form);
  const repeats = [...new Set([...REPEATS, repeat])].map((value) => ({
    value,
    label: t(`timing.repeat.${value}`),
  }));
  const choose = (chosen: typeof repeat) => chosen !== 'rule' && change({ repeat: chosen, rule: '' });
  return html`${dropdown(t('timing.repeat'), repeat, repeats, choose)}
    ${DETAILS[repeat]?.(form, change, session.hass().locale.language) ?? nothing}
    <div class="pair">
      ${labelled(t('timing.time'), html`<input class="field" type="time" required .value=${live(form.time)} @change=${typed((time) => change({ time }))}>`)}
      ${labelled(
        t(repeat === 'once' || repeat === 'yearly' ? 'timing.date' : 'timing.from'),
        html`<input class="field" type="date" required .value=${live(form.date)} @change=${typed((date) => change({ date }))}>`,
      )}
    </div>
    ${advanced(form, change, showAdvanced)}
    <cb-timing-preview .session=${session} .form=${form}></cb-timing-preview>`;
}

export const timingStyles = css`
  .days { display: grid; grid-template-columns: repeat(7, 1fr); gap: 4px; margin-top: 4px; }
  .days label {
    display: grid; justify-items: center; gap: 2px; padding: 8px 0 4px; border: 1px solid var(--cb-line);
    border-radius: 12px; font-size: 13px; overflow-wrap: normal;
  }
  .days label:has(:checked) { border-color: var(--cb-accent); background: color-mix(in srgb, var(--cb-accent) 8%, transparent); }
`;
