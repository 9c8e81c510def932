import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import { reviewRestore } from '../../data/restore.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Where an administrator decides on all that a restore has paused. */
@customElement('cb-restore-card')
class RestoreCard extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #review = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.restore]);
  }

  override render() {
    const state = this.session.restore.value;
    if (!state?.restored_at) return nothing;
    const { held } = state;
    return html`<form aria-label=${t('restore.heading')} @submit=${this.#submit}>
      <cb-callout level=${held.length ? 'warning' : 'info'} heading=${t('restore.heading')}>
        ${t(held.length ? 'restore.held' : 'restore.nothing_held')}
        ${held.map(
          ({ kind, title, count }) =>
            html`<label><input type="checkbox" name=${kind}>${t('restore.item', { title, count })}</label>`,
        )}
        <button slot="action" class="button" ?disabled=${this.#review.busy}>
          ${t(held.length ? 'restore.apply' : 'restore.dismiss')}
        </button>
      </cb-callout>
      ${problemCallout(this.#review.problem)}
    </form>`;
  }

  #submit(event: SubmitEvent): void {
    event.preventDefault();
    const { api, restore } = this.session;
    const ticked = new FormData(event.target as HTMLFormElement);
    const held = restore.value?.held ?? [];
    const decisions = Object.fromEntries(
      held.map(({ kind }) => [kind, ticked.has(kind) ? 'resume' : 'discard'] as const),
    );
    this.#review.run(async () => restore.set(await reviewRestore(api, { decisions })));
  }

  static override styles = [
    base,
    css`
      cb-callout { border-radius: 0; }
      label { display: flex; align-items: center; gap: 8px; min-height: 40px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-restore-card': RestoreCard;
  }
}
