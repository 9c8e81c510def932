import { mdiCalendarClockOutline, mdiPlus } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Schedule } from '../../data/contract.ts';
import { paths } from '../../data/routes.ts';
import { fetchSchedules, pauseAllSchedules, resumeAllSchedules } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { hostTag, hostTagStyles } from '../host/tag.ts';
import { linkRow, linkRowStyles } from '../organise/link-rows.ts';
import { budgetFor, budgetWarning } from './budget.ts';
import { outcomeOf, outlookOf, ruleIn, statusTag } from './words.ts';

const newButton = () =>
  html`<a class="button primary" href=${paths.editSchedule()}>${icon(mdiPlus)} ${t('schedules.new')}</a>`;

@customElement('cb-schedules')
class SchedulesScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #schedules = fetched(this, () => fetchSchedules(this.session.api), 'schedules.changed');
  readonly #budget = budgetFor(this);
  readonly #pausing = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.host]);
  }

  override render() {
    if (this.#schedules.value?.length === 0 && !this.#schedules.problem) {
      return html`<div class="hero">
        <div class="mark">${icon(mdiCalendarClockOutline)}</div>
        <h2>${t('schedules.empty')}</h2>
        <p class="muted">${t('schedules.empty_help')}</p>
        ${newButton()}
      </div>`;
    }
    const toBudget = html`<a slot="action" class="button" href=${paths.settings}>${t('schedules.budget')}</a>`;
    return html`<div class="page stack">
      ${budgetWarning(this.#budget.value, this.session, toBudget)}
      ${whenLoaded(this.#schedules, (all) => this.#list(all))}
    </div>`;
  }

  #list(all: Schedule[]) {
    // An automation can still run a schedule that a person has paused.
    const canRun = ({ next_at, paused, paused_by_all }: Schedule) => next_at || (paused === 'person' && !paused_by_all);
    const button = (change: (api: Api) => Promise<unknown>, label: string) => {
      const send = () => change(this.session.api).then(() => this.#schedules.load());
      return html`<button class="button" @click=${() => this.#pausing.run(send)}>${label}</button>`;
    };
    return html`<div class="actions">
        ${newButton()}
        ${all.some(({ paused_by_all }) => paused_by_all) ? button(resumeAllSchedules, t('schedules.resume_all')) : nothing}
        ${all.some(canRun) ? button(pauseAllSchedules, t('schedules.pause_all')) : nothing}
      </div>
      ${problemCallout(this.#pausing.problem)}
      <section class="card"><ul class="links">${all.map((schedule) => this.#row(schedule))}</ul></section>`;
  }

  #row(schedule: Schedule) {
    const { id, name, timing, description, last_run } = schedule;
    const hass = this.session.hass();
    const detail = html`<small>${ruleIn(timing.time_zone, description, hass)}</small>
      ${last_run && html`<small class="last">${statusTag(last_run)}<span class="truncate" dir="auto">${outcomeOf(last_run)}</span></small>`}`;
    return linkRow(paths.schedule(id), name, html`${hostTag(this.session, id)} ${outlookOf(schedule, hass)}`, detail);
  }

  static override styles = [
    base,
    pageStyles,
    linkRowStyles,
    hostTagStyles,
    css`
      .actions .primary { margin-inline-end: auto; }
      .card { padding-block: 8px; }
      .line { flex-wrap: wrap; row-gap: 0; }
      .line .grow { flex: 1 1 auto; }
      .last { display: flex; align-items: center; gap: 8px; margin-top: 6px; }
      .tag { color: var(--cb-text); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-schedules': SchedulesScreen;
  }
}
