import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { InboxEntry } from '../../data/contract.ts';
import { paths } from '../../data/routes.ts';
import { dismissRun, fetchRun } from '../../data/schedules.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { lackedBy } from './lacked.ts';
import { statusTag } from './words.ts';

/** How a run ended, in the inbox and in its chat. */
@customElement('cb-schedule-result')
class ScheduleResult extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) entry!: InboxEntry;
  readonly #run = fetched(this, () => fetchRun(this.session.api, this.entry.id));
  readonly #dismissing = new Action(this);

  override render() {
    const { session, entry } = this;
    const run = this.#run.value;
    const dismiss = () =>
      this.#dismissing.run(() => dismissRun(session.api, entry.id).then(() => session.inbox.load()));
    return html`<section class="card" aria-label=${entry.title}>
      <header><p class="grow" dir="auto">${entry.title}</p>${run && statusTag(run)}</header>
      ${lackedBy(session, run)}
      ${problemCallout(this.#run.problem, () => this.#run.load())} ${problemCallout(this.#dismissing.problem)}
      <div class="actions">
        ${run && html`<a class="button" href=${paths.schedule(run.schedule_id)}>${t('schedule.open')}</a>`}
        <button class="button" ?disabled=${this.#dismissing.busy} @click=${dismiss}>${t('schedule.dismiss')}</button>
      </div>
    </section>`;
  }

  static override styles = [
    base,
    cardStyles,
    css`:host { display: block; } header { display: flex; align-items: baseline; gap: 12px; }`,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-schedule-result': ScheduleResult;
  }
}
