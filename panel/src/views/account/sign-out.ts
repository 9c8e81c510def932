import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import type { Session } from '../../data/session.ts';
import { signOut } from '../../data/sign-in.ts';
import { t } from '../../strings/index.ts';

/** The way out of an account under which Codex cannot run. */
@customElement('cb-sign-out')
class SignOut extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #action = new Action(this);

  override render() {
    const { api, account } = this.session;
    const leave = () => this.#action.run(() => signOut(api).then(() => account.load()));
    return html`<button class="button" ?disabled=${this.#action.busy} @click=${leave}>${t('account.sign_out')}</button>
      ${problemCallout(this.#action.problem)}`;
  }

  static override styles = [base, css`:host { display: grid; justify-items: center; gap: 8px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-sign-out': SignOut;
  }
}
