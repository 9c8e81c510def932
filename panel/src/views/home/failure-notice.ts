import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import type { InboxEntry } from '../../data/contract.ts';
import { dismissFailure } from '../../data/home.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Something that Codex changed has failed for the first time. */
@customElement('cb-failure-notice')
class FailureNotice extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) entry!: InboxEntry;
  readonly #dismissing = new Action(this);

  override render() {
    const { api, inbox } = this.session;
    const dismiss = () => this.#dismissing.run(() => dismissFailure(api, this.entry.id).then(() => inbox.load()));
    return html`<cb-callout level="warning">
        ${this.entry.title}
        <button slot="action" class="button" ?disabled=${this.#dismissing.busy} @click=${dismiss}>${t('home_changes.dismiss')}</button>
        <a slot="action" class="button" href=${paths.changes}>${t('home_changes.review')}</a>
      </cb-callout>
      ${problemCallout(this.#dismissing.problem)}`;
  }

  static override styles = [base, css`:host { display: grid; gap: 8px; font-size: 14px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-failure-notice': FailureNotice;
  }
}
