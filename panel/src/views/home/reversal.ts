import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { Action } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { spinner } from '../../components/icon.ts';
import { cardStyles } from '../../components/page.ts';
import { radios } from '../../components/radios.ts';
import { base } from '../../components/styles.ts';
import type { HomeReversal } from '../../data/contract.ts';
import { fetchReversal, type LaterEdits, reverseChange, type Way } from '../../data/home-reversal.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { changeReview, changeReviewStyles, decisionBar } from './change-review.ts';
import { callout } from './changed-items.ts';
import { editedSince } from './edited-since.ts';

/** With the choice that it answers, so that no button acts on a preview of the other one. */
type Preview = HomeReversal & { laterEdits: LaterEdits };

/** What an Undo or a redo will do, reviewed as a proposal is, and the button that does exactly that. */
@customElement('cb-reversal')
class Reversal extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) changeId!: string;
  @property({ attribute: false }) way!: Way;
  @property({ attribute: false }) cancel!: () => void;
  @state() private laterEdits: LaterEdits = 'keep';
  /** The row takes this element away when it hears of the new status. */
  @state() private isDone = false;
  readonly #acting = new Action(this);
  readonly #preview = fetched(this, async (): Promise<Preview> => {
    const { laterEdits } = this;
    return { ...(await fetchReversal(this.session.api, this.way, this.changeId, laterEdits)), laterEdits };
  });

  /** The button that opened it is gone, and a key that is pressed again must find nothing to act on. */
  override firstUpdated(): void {
    this.renderRoot.querySelector('h2')?.focus();
  }

  override render() {
    const preview = this.#preview.value;
    const { busy, problem } = this.#acting;
    const cancel = html`<button class="button" ?disabled=${busy} @click=${() => this.cancel()}>${t('common.cancel')}</button>`;
    return html`<h2 tabindex="-1" aria-level="3">${t(`reversal.${this.way}.heading`)}</h2>
      ${whenLoaded(this.#preview, (shown) => this.#review(shown))}
      ${decisionBar(preview?.digest.gist ?? null, problem, html`${cancel}${preview && this.#confirmButton(preview)}`)}`;
  }

  #review(preview: Preview) {
    const { way } = this;
    const options = (['keep', 'discard'] as const).map((value) => ({
      value,
      label: t(`reversal.${value}`),
      help: t(`reversal.${way}.${value}_help`),
    }));
    const choose = (choice: LaterEdits) => {
      this.laterEdits = choice;
      this.#preview.load();
    };
    return html`${editedSince(t(`reversal.${way}.edited`), preview.edited, 'alert')}
      ${preview.edited.length ? radios(t('reversal.later_edits'), this.laterEdits, options, choose) : nothing}
      ${callout(t(`reversal.${way}.calls`), preview.calls)}
      ${preview.items.length ? changeReview(preview) : html`<p>${t('reversal.nothing')}</p>`}`;
  }

  #confirmButton(preview: Preview) {
    const busy = this.#acting.busy || this.isDone;
    const isReady = !busy && preview.items.length > 0 && preview.laterEdits === this.laterEdits;
    const choice = preview.edited.length ? this.laterEdits : 'confirm';
    return html`<button class="button primary" ?disabled=${!isReady} @click=${() => this.#confirm(preview)}>
      ${busy ? spinner : nothing}${t(`reversal.${this.way}.${choice}`)}
    </button>`;
  }

  async #confirm({ hash, edited, laterEdits }: Preview): Promise<void> {
    const body = { hash, ...(edited.length > 0 && { later_edits: laterEdits }) };
    await this.#acting.run(async () => {
      try {
        await reverseChange(this.session.api, this.way, this.changeId, body);
        this.isDone = true;
      } catch (error) {
        await this.#preview.load();
        throw error;
      }
    });
  }

  static override styles = [
    base,
    cardStyles,
    changeReviewStyles,
    css`
      :host { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding-top: 12px; border-top: 1px solid var(--cb-line); }
      h2 { font-size: 15px; }
      h2:focus-visible { outline-offset: 2px; }
      @media (max-width: 600px) { .actions .button { flex: 1 1 auto; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-reversal': Reversal;
  }
}
