import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { pageStyles } from '../../components/page.ts';
import { select, selectStyles } from '../../components/select.ts';
import { base } from '../../components/styles.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { settingsFor } from '../security/settings.ts';

const COUNTS = Array.from({ length: 16 }, (_, index) => String(index + 1)).map((value) => ({ value, label: value }));

@customElement('cb-settings')
class SettingsScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #settings = settingsFor(this);
  readonly #saving = new Action(this);
  #saved = Promise.resolve();

  override render() {
    const label = t('settings.parallel');
    return html`<div class="page"><section class="card">
      ${whenLoaded(
        this.#settings,
        ({ max_parallel_turns }) => html`<div class="row">
          <div class="grow">${label}<small>${t('settings.parallel_help')}</small></div>
          ${select(label, String(max_parallel_turns), COUNTS, (count) => this.#choose(Number(count)))}
        </div>`,
      )}
      ${problemCallout(this.#saving.problem)}
    </section></div>`;
  }

  #choose(max_parallel_turns: number): void {
    this.#saved = this.#saved.then(() => this.#saving.run(() => this.#settings.change({ max_parallel_turns })));
  }

  static override styles = [
    base,
    pageStyles,
    selectStyles,
    css`.select { flex: none; gap: 8px; padding-inline: 14px 8px; border: 1px solid var(--cb-line); color: inherit; }`,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-settings': SettingsScreen;
  }
}
