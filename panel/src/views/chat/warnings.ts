import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import { clearFlag, overrideBlock } from '../../data/turns.ts';
import { t } from '../../strings/index.ts';

const WAYS_OUT = {
  flagged: { level: 'warning', run: clearFlag },
  blocked: { level: 'error', run: overrideBlock },
};

/** A warning that an administrator may set aside, once they have confirmed it. */
@customElement('cb-warning')
class Warning extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property() kind: keyof typeof WAYS_OUT = 'flagged';
  /** The id of the flagged chat, or of the blocked turn. */
  @property() subject = '';
  readonly #settingAside = new Action(this);

  override render() {
    const { kind } = this;
    return html`<cb-callout level=${WAYS_OUT[kind].level} heading=${t(`${kind}.heading`)}>
        <slot></slot>
        <button slot="action" class="button" ?disabled=${this.#settingAside.busy} @click=${this.#setAside}>${t(`${kind}.action`)}</button>
      </cb-callout>
      ${problemCallout(this.#settingAside.problem)}`;
  }

  async #setAside(): Promise<void> {
    const { api, kind, subject } = this;
    const prompt = { heading: t(`${kind}.confirm`), text: t(`${kind}.confirm_help`), action: t(`${kind}.action`) };
    if (await confirm(this, prompt)) this.#settingAside.run(() => WAYS_OUT[kind].run(api, subject));
  }

  static override styles = [base, css`:host { display: grid; gap: 8px; font-size: 14px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-warning': Warning;
  }
}
