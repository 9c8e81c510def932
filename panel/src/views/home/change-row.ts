import {
  mdiAlertCircleOutline,
  mdiCheckCircleOutline,
  mdiChevronRight,
  mdiClockOutline,
  mdiMinusCircleOutline,
  mdiUndo,
} from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { HomeChangeSummary, HomeUndo } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { fetchHomeChange, fetchOutcome, undoHomeChange } from '../../data/home.ts';
import { Resource } from '../../data/resource.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { changedItem, changedItemStyles } from './changed-items.ts';

const TITLES_SHOWN = 3;
/** A run is over, as a rule, this long after its entity last changed. */
const SETTLE_MS = 1000;
const TONES: Partial<Record<HomeChangeSummary['status'], string>> = { applied: 'good', failed: 'bad', stale: 'bad' };
const RUN_ICONS = {
  ran: mdiCheckCircleOutline,
  failed: mdiAlertCircleOutline,
  stopped: mdiMinusCircleOutline,
  not_triggered: mdiClockOutline,
};

/** One change to the home: how it stands, how it has run since, and Undo. */
@customElement('cb-home-change')
class ChangeRow extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) change!: HomeChangeSummary;
  /** Undo met later edits, and a person has to choose. */
  @state() private choosing = false;
  readonly #whole = new Resource(() => fetchHomeChange(this.session.api, this.change.id));
  readonly #outcome = new Resource(() => fetchOutcome(this.session.api, this.change.id));
  readonly #undoing = new Action(this);
  /** An outcome costs Home Assistant some reading, so only rows in view ask for it. */
  readonly #view = new IntersectionObserver((entries) => {
    this.#inView = entries.at(-1)?.isIntersecting ?? false;
    this.#refresh();
  });
  #inView = false;
  #stop: (() => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    watch(this, () => [this.#whole, this.#outcome]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#view.observe(this);
    let seen = this.session.hass().states;
    this.#stop = this.session.states.subscribe(() => {
      const { states } = this.session.hass();
      const ran = this.#outcome.value?.runs.some(({ entity_id }) => entity_id && states[entity_id] !== seen[entity_id]);
      seen = states;
      if (!ran) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#refresh(), SETTLE_MS);
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#view.disconnect();
    this.#stop?.();
    clearTimeout(this.#timer);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('change')) this.#refresh();
  }

  #refresh(): void {
    if (this.#inView && this.change.status === 'applied') this.#outcome.load();
  }

  override render() {
    const { summary, status, problem, titles, decided_at, decided_by, created_at } = this.change;
    const more = titles.length - TITLES_SHOWN;
    return html`<section class="card" aria-label=${summary}>
      <header>
        <div class="grow">
          <h2 dir="auto">${revealed(summary)}</h2>
          <small>${revealed(titles.slice(0, TITLES_SHOWN).join(', '))} ${more > 0 ? t('home_changes.and_more', { count: more }) : nothing}</small>
        </div>
        <span class="tag ${TONES[status] ?? ''}" role="status">${t(`home_changes.status.${status}`)}</span>
      </header>
      ${problemCallout(this.#undoing.problem ?? problem)}
      ${status === 'applied' ? this.#since() : nothing}
      <details @toggle=${() => this.#whole.value ?? this.#whole.load()}>
        <summary>${icon(mdiChevronRight)}${t('home_changes.details')}</summary>
        <div class="stack">${whenLoaded(this.#whole, ({ items }) => items.map(changedItem))}</div>
      </details>
      <div class="actions">
        <small>${[decided_by, formatDateTime(decided_at ?? created_at, this.session.hass())].filter(Boolean).join(' · ')}<slot name="origin"></slot></small>
        <slot></slot>
        ${status === 'pending' ? html`<a class="button" href=${paths.inbox}>${t('home_changes.review')}</a>` : nothing}
        ${status === 'applied' ? this.#undoButtons() : nothing}
      </div>
    </section>`;
  }

  #since() {
    const { value, problem } = this.#outcome;
    if (problem) return html`<small>${t('home_changes.unchecked', { reason: problem.message })}</small>`;
    if (!value) return nothing;
    const { runs, edited } = value;
    return html`${runs.map(({ name, state, at, error }) => {
      const time = at ? formatDateTime(at, this.session.hass()) : '';
      return html`<div class="run ${state}">
        ${icon(RUN_ICONS[state])}
        <div class="grow">
          ${runs.length > 1 ? html`${revealed(name)}: ` : nothing}${t(`home_changes.run.${state}`, { time })}
          ${error && html`<small>${revealed(error)}</small>`}
        </div>
      </div>`;
    })}
    ${
      edited.length
        ? html`<cb-callout level="warning" heading=${t('home_changes.edited')} role=${this.choosing ? 'alert' : nothing}>
            ${edited.map((title) => html`<p>${revealed(title)}</p>`)}<p>${t('home_changes.edited_help')}</p>
          </cb-callout>`
        : nothing
    }`;
  }

  #undoButtons() {
    const button = (label: unknown, act: () => void) =>
      html`<button class="button" ?disabled=${this.#undoing.busy} @click=${act}>${label}</button>`;
    if (!this.choosing) return button(html`${icon(mdiUndo)}${t('home_changes.undo')}`, () => this.#undo({}));
    const hasRest = (this.#outcome.value?.edited.length ?? Infinity) < this.change.titles.length;
    return html`${button(t('common.cancel'), () => this.#offerChoice(false))}
      ${hasRest ? button(t('home_changes.keep'), () => this.#undo({ later_edits: 'keep' })) : nothing}
      ${button(t('home_changes.discard'), () => this.#undo({ later_edits: 'discard' }))}`;
  }

  async #undo(request: HomeUndo): Promise<void> {
    await this.#undoing.run(() => undoHomeChange(this.session.api, this.change.id, request));
    const wasEdited = this.#undoing.problem?.code === 'edited_since';
    if (wasEdited) {
      this.#undoing.problem = undefined;
      await this.#outcome.load();
    }
    this.#offerChoice(wasEdited);
  }

  /** The pressed button gives way to others, so the keyboard moves to the harmless one. */
  async #offerChoice(choosing: boolean): Promise<void> {
    this.choosing = choosing;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>('.actions button')?.focus();
  }

  static override styles = [
    base,
    cardStyles,
    changedItemStyles,
    css`
      :host { display: block; }
      .card { gap: 8px; }
      .card h2 { font-size: 15px; }
      header, .run { display: flex; align-items: start; gap: 8px; }
      .run .icon { color: var(--cb-muted); }
      .ran .icon { color: var(--cb-success); }
      .failed .icon { color: var(--cb-error); }
      summary { display: flex; align-items: center; gap: 8px; width: fit-content; min-height: 32px; color: var(--cb-muted); list-style: none; }
      summary::-webkit-details-marker { display: none; }
      [open] summary .icon { rotate: 90deg; }
      .actions { align-items: center; }
      .actions small { flex: 1 1 140px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-home-change': ChangeRow;
  }
}
