import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Page, Schedule, ScheduleRun } from '../../data/contract.ts';
import { paths } from '../../data/routes.ts';
import { fetchRuns } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { lackedBy } from './lacked.ts';
import { outcomeOf, statusTag, timeIn } from './words.ts';

const PAGE = 20;

@customElement('cb-schedule-history')
class ScheduleHistory extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) schedule!: Schedule;
  /** The Bridge keeps few enough runs for one request to fetch all that are shown. */
  #limit = PAGE;
  readonly #runs = fetched(this, () => fetchRuns(this.session.api, this.schedule.id, this.#limit), 'schedules.changed');

  override render() {
    return html`<section class="card" aria-labelledby="heading">
      <h2 id="heading">${t('schedule.history')}</h2>
      ${whenLoaded(this.#runs, (page) => this.#list(page))}
    </section>`;
  }

  #list({ items, next_cursor }: Page<ScheduleRun>) {
    if (items.length === 0) return html`<p class="muted">${t('schedule.no_runs')}</p>`;
    const latest = items.find(({ turn_id }) => turn_id);
    const more = () => {
      this.#limit = items.length + PAGE;
      this.#runs.load();
    };
    const row = (run: ScheduleRun) =>
      html`<li>${this.#summary(run)}${run === latest ? lackedBy(this.session, run) : nothing}</li>`;
    return html`<ul class="rows">${repeat(items, ({ id }) => id, row)}</ul>
      ${next_cursor && html`<div><button class="button" @click=${more}>${t('schedule.more_runs')}</button></div>`}`;
  }

  #summary(run: ScheduleRun) {
    const { due_at, missed_until, trigger, chat_id } = run;
    const time = (timestamp: string) => timeIn(this.schedule.timing.time_zone, timestamp, this.session.hass());
    const isStretch = missed_until && missed_until !== due_at;
    const when = isStretch ? t('schedule.missed', { from: time(due_at), until: time(missed_until) }) : time(due_at);
    return html`<div class="row">
      <div class="grow">
        <p dir="auto">${outcomeOf(run)}</p>
        <small>
          ${when}${trigger === 'clock' ? nothing : ` · ${t(`schedule.trigger.${trigger}`)}`}
          ${chat_id && html` · <a href=${paths.chat(chat_id)}>${t('inbox.open_chat')}</a>`}
        </small>
      </div>
      ${statusTag(run)}
    </div>`;
  }

  static override styles = [base, cardStyles, css`cb-lacked { margin-top: 8px; } small a { white-space: nowrap; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-schedule-history': ScheduleHistory;
  }
}
