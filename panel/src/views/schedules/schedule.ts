import { mdiChevronLeft, mdiPlayOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Schedule } from '../../data/contract.ts';
import { hostSelectionOf } from '../../data/host.ts';
import { navigate, paths } from '../../data/routes.ts';
import { conditionText } from '../../data/schedule-draft.ts';
import { deleteSchedule, fetchSchedule, pauseSchedule, resumeSchedule, runSchedule } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../host/banner.ts';
import { cardFor, eachEntry } from '../inbox/cards.ts';
import './history.ts';
import { type Place, placeOf } from './target.ts';
import { outlookOf, pauseWarning, ruleIn } from './words.ts';

@customElement('cb-schedule')
class ScheduleScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) scheduleId = '';
  readonly #shown = fetched(
    this,
    async () => {
      const schedule = await fetchSchedule(this.session.api, this.scheduleId);
      return { schedule, place: await placeOf(this.session, schedule.target) };
    },
    'schedules.changed',
    'grants.changed',
  );
  readonly #acting = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.inbox, this.session.host]);
  }

  override render() {
    const { session } = this;
    return html`<div class="page stack">
      <a class="back" href=${paths.schedules}>${icon(mdiChevronLeft)}${t('schedules.all')}</a>
      ${whenLoaded(
        this.#shown,
        ({ schedule, place }) => html`${pauseWarning(schedule)}
          <cb-host-banner .session=${session} .schedule=${schedule}></cb-host-banner>
          ${this.#card(schedule, place)} ${this.#asking(schedule)}
          <cb-schedule-history .session=${session} .schedule=${schedule}></cb-schedule-history>
          <div class="actions"><button class="button" @click=${this.#delete}>${t('schedule.delete')}</button></div>`,
      )}
    </div>`;
  }

  #card(schedule: Schedule, { name: where, href }: Place) {
    const { id, name, prompt, timing, description, paused, next_at, mode, grants, condition, last_run } = schedule;
    const hass = this.session.hass();
    const pausing = paused ? resumeSchedule : pauseSchedule;
    const fact = (term: string, value: unknown) => html`<dt>${term}</dt><dd>${value}</dd>`;
    const allowed = grants.map(({ label }) => html`<p>${revealed(label)}</p>`);
    if (hostSelectionOf(this.session, id)?.problem === null) allowed.push(html`<p>${t('host.unasked')}</p>`);
    return html`<section class="card">
      <div>
        <h2 dir="auto">${name}</h2>
        <p class="muted">${ruleIn(timing.time_zone, description, hass)}</p>
        <p class="muted" role="status">${outlookOf(schedule, hass)}</p>
      </div>
      <p class="prompt" dir="auto">${revealed(prompt)}</p>
      <dl>
        ${fact(t('schedule.target'), href ? html`<a href=${href} dir="auto">${where}</a>` : where)}
        ${fact(t('composer.mode'), t(`composer.mode.${mode}`))}
        ${condition ? fact(t('schedule.condition'), html`<pre class="exact">${conditionText(condition)}</pre>`) : nothing}
        ${fact(t('schedule.grants'), allowed.length ? allowed : t('schedule.grants_none'))}
      </dl>
      ${problemCallout(this.#acting.problem)}
      <div class="actions">
        <a class="button" href=${paths.editSchedule(id)}>${t('schedule.edit')}</a>
        ${paused || next_at ? html`<button class="button" ?disabled=${this.#acting.busy} @click=${() => this.#act(pausing)}>${t(paused ? 'schedule.resume' : 'schedule.pause')}</button>` : nothing}
        <button class="button primary" ?disabled=${this.#acting.busy || last_run?.ended_at === null} @click=${() => this.#act(runSchedule)}>
          ${icon(mdiPlayOutline)} ${t('schedule.run_now')}
        </button>
      </div>
    </section>`;
  }

  /** What the run in progress waits for, so that whoever tries it out can answer here. */
  #asking({ last_run }: Schedule) {
    const { session } = this;
    if (!last_run?.chat_id || last_run.ended_at) return nothing;
    const entries = session.inbox.value ?? [];
    const waiting = entries.filter(({ chat_id, kind }) => chat_id === last_run.chat_id && kind !== 'schedule_result');
    return eachEntry(waiting, (entry) => cardFor(session, entry));
  }

  #act(action: (api: Api, id: string) => Promise<unknown>): void {
    this.#acting.run(async () => {
      await action(this.session.api, this.scheduleId);
      await this.#shown.load();
    });
  }

  async #delete(): Promise<void> {
    const prompt = {
      heading: t('schedule.delete_title'),
      text: t('schedule.delete_help'),
      action: t('schedule.delete'),
    };
    if (!(await confirm(this, prompt))) return;
    await this.#acting.queue(async () => {
      await deleteSchedule(this.session.api, this.scheduleId);
      if (this.isConnected) navigate(paths.schedules, { replace: true });
    });
  }

  static override styles = [
    base,
    pageStyles,
    exactTextStyles,
    css`
      .back { display: flex; align-items: center; justify-self: start; min-height: 36px; margin-block: -8px; text-decoration: none; }
      .card h2 { font-size: 20px; }
      .prompt { padding: 10px 14px; border-radius: 12px; background: var(--cb-tint); white-space: pre-wrap; }
      dl { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: 6px 20px; margin: 0; }
      dt { color: var(--cb-muted); }
      dd { margin: 0; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-schedule': ScheduleScreen;
  }
}
