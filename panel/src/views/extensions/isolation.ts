import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import type { Session } from '../../data/session.ts';
import { fetchWorkers, recoverWorkers } from '../../data/system.ts';
import { t } from '../../strings/index.ts';
import { extensionStyles } from './parts.ts';

/** Says what is amiss with the isolation of the browser and the bundled packages, whichever of them is on. */
@customElement('cb-isolation')
class Isolation extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #workers = fetched(this, () => fetchWorkers(this.session.api), 'workers.changed');
  readonly #working = new Action(this);

  override render() {
    if (!this.#workers.value) return nothing;
    const { kinds, blocked, label_checked } = this.#workers.value;
    // A package's failed proof is told where the packages are offered.
    const unproven = kinds.find(({ name }) => name === 'browser')?.problem;
    const lacksLabel = !label_checked && kinds.some(({ problem }) => !problem);
    return html`${blocked ? this.#recovery(blocked.message) : nothing}
      ${unproven ? html`<cb-callout level="warning">${unproven.message}</cb-callout>` : nothing}
      ${lacksLabel ? html`<cb-callout>${t('packages.no_label')}</cb-callout>` : nothing}`;
  }

  #recovery(message: string) {
    const { busy, problem } = this.#working;
    return html`<cb-callout level="warning">
        ${message}
        <button slot="action" class="button" ?disabled=${busy} @click=${() => this.#cleanUp()}>${t('packages.clean_up')}</button>
      </cb-callout>
      ${problemCallout(problem)}`;
  }

  #cleanUp(): void {
    this.#working.run(async () => {
      await recoverWorkers(this.session.api);
      await Promise.all([this.#workers.load(), this.session.capabilities.load()]);
    });
  }

  static override styles = [extensionStyles, css`:host { display: contents; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-isolation': Isolation;
  }
}
