import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { ScheduleRun } from '../../data/contract.ts';
import { fetchSchedule } from '../../data/schedules.ts';
import { addGrant } from '../../data/security.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const lackedBy = (session: Session, run: ScheduleRun | null | undefined) =>
  run?.lacked.length ? html`<cb-lacked .session=${session} .run=${run}></cb-lacked>` : nothing;

/** Offers the grants that would have spared a run its questions. */
@customElement('cb-lacked')
class Lacked extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) run!: ScheduleRun;
  readonly #schedule = fetched(this, () => fetchSchedule(this.session.api, this.run.schedule_id), 'grants.changed');
  readonly #allowing = new Action(this);

  override render() {
    return html`<div><strong>${t('schedule.lacked')}</strong><small>${t('schedule.lacked_help')}</small></div>
      ${this.run.lacked.map((grant) => this.#row(grant))} ${problemCallout(this.#allowing.problem)}`;
  }

  #row({ key, label }: ScheduleRun['lacked'][number]) {
    const grant = { scope: { kind: 'schedule', id: this.run.schedule_id }, key } as const;
    const allow = () => this.#allowing.run(() => addGrant(this.session.api, grant).then(() => this.#schedule.load()));
    const control = this.#schedule.value?.grants.some((held) => held.key === key)
      ? html`<span class="tag good">${t('schedule.allowed')}</span>`
      : html`<button class="button" aria-label=${t('schedule.allow_named', { label })} ?disabled=${this.#allowing.busy} @click=${allow}>${t('schedule.allow')}</button>`;
    return html`<div class="row"><span class="grow">${revealed(label)}</span>${control}</div>`;
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      :host {
        display: grid; gap: 4px; padding: 12px 14px 6px; border-radius: 12px;
        background: color-mix(in srgb, var(--cb-warning) 12%, transparent);
      }
      strong { font-weight: 500; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-lacked': Lacked;
  }
}
