import { mdiAccountCircleOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { percentLeft, windowName } from '../../data/account.ts';
import type { Usage } from '../../data/contract.ts';
import { capitalise, formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { signOut } from '../../data/sign-in.ts';
import { t } from '../../strings/index.ts';
import './sign-in.ts';

const LOW_PERCENT = 10;

@customElement('cb-account')
class AccountScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #signOut = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.account, this.session.usage]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.session.account.value?.status === 'signed_in') this.session.usage.load();
  }

  override render() {
    const { api, account, usage } = this.session;
    if (account.value?.status !== 'signed_in') return html`<cb-sign-in .session=${this.session}></cb-sign-in>`;
    const { email, plan } = account.value;
    const leave = () => this.#signOut.run(() => signOut(api).then(() => account.load()));
    return html`<div class="column">
      <section>
        <div class="identity">
          <div class="mark">${icon(mdiAccountCircleOutline)}</div>
          <div class="who">
            <h2>${email}</h2>
            ${plan ? html`<p class="muted">${t('account.plan', { plan: capitalise(plan) })}</p>` : nothing}
          </div>
        </div>
        <div class="spread">
          <p class="muted">${t('account.sign_out_note')}</p>
          <button class="button" ?disabled=${this.#signOut.busy} @click=${leave}>${t('account.sign_out')}</button>
        </div>
        ${problemCallout(this.#signOut.problem)}
      </section>
      <section>
        <h2>${t('account.usage')}</h2>
        ${usage.value?.windows.map((window) => this.#window(window))}
        ${usage.value?.windows.length === 0 ? html`<p class="muted">${t('account.no_usage')}</p>` : nothing}
        ${problemCallout(usage.problem, () => usage.load())}
      </section>
    </div>`;
  }

  #window({ used_percent, minutes, resets_at }: Usage['windows'][number]) {
    const percent = percentLeft(used_percent);
    const name = windowName(minutes);
    const left = t('account.left', { percent });
    return html`<div>
      <div class="spread"><span>${name}</span><span>${left}</span></div>
      <div class="meter" role="meter" aria-label=${name} aria-valuenow=${percent} aria-valuetext=${left}>
        <div class=${percent <= LOW_PERCENT ? 'low' : ''} style="width: ${percent}%"></div>
      </div>
      ${resets_at && html`<small class="muted">${t('account.resets', { time: formatDateTime(resets_at, this.session.hass()) })}</small>`}
    </div>`;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; flex-direction: column; overflow-y: auto; }
      .column { display: grid; gap: 16px; width: min(100%, 600px); margin: 0 auto; padding: 24px 16px; }
      section { display: grid; gap: 16px; padding: 20px; border: 1px solid var(--cb-line); border-radius: 16px; }
      h2 { font-size: 16px; overflow-wrap: anywhere; }
      .identity, .spread { display: flex; align-items: center; gap: 14px; }
      .spread { justify-content: space-between; }
      .mark { flex: none; margin: 0; }
      .meter { height: 6px; margin: 8px 0 4px; overflow: hidden; border-radius: 3px; background: var(--cb-hover); }
      .meter div { height: 100%; border-radius: inherit; background: var(--cb-accent); }
      .meter .low { background: var(--cb-error); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-account': AccountScreen;
  }
}
