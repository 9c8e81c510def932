import { mdiConsoleLine } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import '../../components/copy-button.ts';
import { Action, watch } from '../../components/element.ts';
import { externalLink } from '../../components/external-link.ts';
import { icon, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Account } from '../../data/contract.ts';
import { formatCountdown } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { cancelSignIn, startSignIn } from '../../data/sign-in.ts';
import { t } from '../../strings/index.ts';

@customElement('cb-sign-in')
class SignIn extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #action = new Action(this);
  #clock: number | undefined;

  constructor() {
    super();
    watch(this, () => [this.session.account, this.session.capabilities, this.session.feed]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#clock = window.setInterval(() => this.session.account.value?.login && this.requestUpdate(), 1000);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearInterval(this.#clock);
  }

  override render() {
    const account = this.session.account.value;
    return html`<div class="hero">
      <div class="mark">${icon(mdiConsoleLine)}</div>
      ${account?.login ? this.#steps(account.login) : this.#welcome()}
      ${problemCallout(this.#action.problem ?? account?.problem)}
      <small class="muted">${t('account.device_note')}</small>
    </div>`;
  }

  #welcome() {
    const reason = this.session.capabilities.value?.sign_in.reason;
    return html`<h2>${t('account.welcome')}</h2>
      <p class="muted">${t('account.intro')}</p>
      <button class="button primary" ?disabled=${!this.session.can('sign_in') || this.#action.busy}
        @click=${() => this.#request(startSignIn)}>${t('account.sign_in')}</button>
      ${reason ? html`<cb-callout level="warning">${reason}</cb-callout>` : nothing}`;
  }

  #steps({ user_code, verification_url, expires_at }: NonNullable<Account['login']>) {
    const remaining = Date.parse(expires_at) - Date.now();
    // The code stays on show past its time: this device's clock may be wrong, and the Bridge ends the attempt itself.
    return html`<h2>${t('account.finish')}</h2>
      <ol>
        <li>
          ${t('account.step_code')}
          <div class="value">
            <code>${user_code}</code>
            <cb-copy-button .text=${user_code} label=${t('account.copy_code')}></cb-copy-button>
          </div>
        </li>
        <li>
          ${t('account.step_link')}
          <div class="value">
            ${externalLink(verification_url, verification_url)}
            <cb-copy-button .text=${verification_url} label=${t('account.copy_link')}></cb-copy-button>
          </div>
        </li>
      </ol>
      <div class="waiting muted" role="timer">
        ${remaining > 0 ? html`${spinner} ${t('account.waiting', { time: formatCountdown(remaining) })}` : t('account.expired')}
      </div>
      <button class="button" ?disabled=${this.#action.busy} @click=${() => this.#request(cancelSignIn)}>${t('common.cancel')}</button>`;
  }

  #request(call: (api: Api) => Promise<Account>): void {
    const { api, account } = this.session;
    // The answer may be older than an event that has overtaken it, so the account is read afresh.
    this.#action.run(() => call(api).then(() => account.load()));
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; }
      .hero { width: min(100%, 460px); }
      .primary { min-height: 44px; margin-top: 12px; padding: 0 24px; font-size: 15px; }
      small { margin-top: 16px; font-size: 13px; text-wrap: pretty; }
      ol { display: grid; gap: 18px; width: 100%; margin: 12px 0 4px; padding: 0; list-style-position: inside; text-align: start; }
      li::marker { color: var(--cb-muted); font-weight: 500; }
      .value {
        display: flex; align-items: center; justify-content: space-between; gap: 8px; min-height: 56px; margin-top: 8px;
        padding: 8px 10px 8px 16px; border-radius: 12px; background: var(--cb-tint); overflow-wrap: anywhere;
      }
      code { font-size: 24px; font-weight: 600; letter-spacing: 0.08em; user-select: all; }
      .waiting { display: flex; align-items: center; gap: 8px; font-variant-numeric: tabular-nums; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-sign-in': SignIn;
  }
}
