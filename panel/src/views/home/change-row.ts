import { mdiRedo, mdiUndo } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { HomeChangeSummary } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { fetchHomeChange, fetchOutcome } from '../../data/home.ts';
import type { Way } from '../../data/home-reversal.ts';
import { Resource } from '../../data/resource.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { aftermath, aftermathStyles, hasEdits } from './change-aftermath.ts';
import { changeReview, changeReviewStyles } from './change-review.ts';
import { changeRunStyles, changeRuns } from './change-runs.ts';
import { editedSince } from './edited-since.ts';
import { fold } from './fold.ts';
import { rehearsalOf } from './rehearsal/rehearsal.ts';
import './restart.ts';
import './reversal.ts';

const TITLES_SHOWN = 3;
/** A run is over, as a rule, this long after its entity last changed. */
const SETTLE_MS = 1000;
const TONES: Partial<Record<ReturnType<typeof standingOf>, string>> = {
  applied: 'good',
  partial: 'bad',
  failed: 'bad',
  stale: 'bad',
};
const WAYS: Partial<Record<HomeChangeSummary['status'], Way>> = { applied: 'undo', undone: 'redo' };

function standingOf(change: HomeChangeSummary) {
  const { status, problem, answered } = change;
  if (problem?.code === 'partly_applied') return 'partial';
  if (problem?.code === 'replaced') return 'replaced';
  if (answered) return 'answered';
  return status === 'applied' && !hasEdits(change) ? 'approved' : status;
}

/** One change to the home: how it stands, how it has run since, and Undo or redo. */
@customElement('cb-home-change')
class ChangeRow extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) change!: HomeChangeSummary;
  /** Which of the two is being reviewed. */
  @state() private reviewing: Way | undefined;
  readonly #whole = new Resource(() => fetchHomeChange(this.session.api, this.change.id));
  readonly #outcome = new Resource(() => fetchOutcome(this.session.api, this.change.id));
  /** An outcome costs Home Assistant some reading, so only rows in view ask for it. */
  readonly #view = new IntersectionObserver((entries) => {
    this.#inView = entries.at(-1)?.isIntersecting ?? false;
    this.#refresh();
  });
  #inView = false;
  #wantsFocus = false;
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
    if (!changed.has('change')) return;
    this.#refresh();
    // It is done, here or on another screen.
    const way = WAYS[this.change.status];
    if (this.reviewing && way && way !== this.reviewing) this.#endReview();
  }

  #refresh(): void {
    if (this.#inView && WAYS[this.change.status]) this.#outcome.load();
  }

  override render() {
    const { summary, problem, left_out: leftOut = [] } = this.change;
    const titles = this.change.titles.filter((_, place) => !leftOut.includes(place));
    const more = titles.length - TITLES_SHOWN;
    const standing = standingOf(this.change);
    const isPartial = standing === 'partial';
    return html`<section class="card" aria-label=${summary}>
      <header>
        <div class="grow">
          <h2 dir="auto">${revealed(summary)}</h2>
          <small>${revealed(titles.slice(0, TITLES_SHOWN).join(', '))} ${more > 0 ? t('home_changes.and_more', { count: more }) : nothing}</small>
        </div>
        <span class="tag ${TONES[standing] ?? ''}" role="status">${t(`home_changes.status.${standing}`)}</span>
      </header>
      ${(this.reviewing && !isPartial) || standing === 'replaced' ? nothing : problemCallout(problem)}
      ${this.reviewing ? this.#review(this.reviewing) : this.#record(isPartial)}
    </section>`;
  }

  #review(way: Way) {
    return html`<cb-reversal .session=${this.session} .changeId=${this.change.id} .way=${way} .cancel=${() => this.#endReview()}></cb-reversal>`;
  }

  #record(isPartial: boolean) {
    const { status, decided_at, decided_by, created_at } = this.change;
    const way = hasEdits(this.change) ? WAYS[status] : undefined;
    const begin = () => {
      this.reviewing = way;
    };
    return html`${aftermath(this.change)} ${status === 'applied' ? this.#since() : nothing}
      ${way && this.#outcome.value?.restart ? keyed(status, html`<cb-restart .session=${this.session}></cb-restart>`) : nothing}
      ${fold(html`<span class="muted">${t(isPartial ? 'home_changes.as_proposed' : 'home_changes.details')}</span>`, () => this.#details())}
      <div class="actions">
        <small>${[decided_by, formatDateTime(decided_at ?? created_at, this.session.hass())].filter(Boolean).join(' · ')}<slot name="origin"></slot></small>
        <slot></slot>
        ${status === 'pending' ? html`<a class="button" href=${paths.inbox}>${t('home_changes.review')}</a>` : nothing}
        ${way && html`<button class="button reverse" @click=${begin}>${icon(way === 'undo' ? mdiUndo : mdiRedo)}${t(`home_changes.${way}`)}</button>`}
      </div>`;
  }

  #details() {
    const whole = this.#whole;
    if (!whole.value && !whole.problem && !whole.isLoading) whole.load();
    const hass = this.session.hass();
    return html`<div class="stack">${whenLoaded(whole, (change) => changeReview(change, rehearsalOf(change.rehearsal, hass)))}</div>`;
  }

  #since() {
    const { value, problem } = this.#outcome;
    if (problem) return html`<small>${t('home_changes.unchecked', { reason: problem.message })}</small>`;
    return value && [changeRuns(value.runs, this.session), editedSince(t('reversal.undo.edited'), value.edited)];
  }

  /** The keyboard goes back to the button that opens a review. */
  #endReview(): void {
    this.#wantsFocus ||= this.matches(':focus-within') || document.activeElement === document.body;
    this.reviewing = undefined;
  }

  override updated(): void {
    const button = this.renderRoot.querySelector<HTMLElement>('.reverse');
    if (!this.#wantsFocus || !button) return;
    this.#wantsFocus = false;
    button.focus();
  }

  static override styles = [
    base,
    cardStyles,
    changeReviewStyles,
    changeRunStyles,
    aftermathStyles,
    css`
      :host { display: block; }
      .card { gap: 8px; }
      .card h2 { font-size: 15px; }
      header { display: flex; align-items: start; gap: 8px; }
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
