import { ERR_CONNECTION_LOST } from 'home-assistant-js-websocket/dist/errors.js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import '../../components/callout.ts';
import { spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { ChangedItem } from '../../data/contract.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

export const restartNotice = (items: ChangedItem[]) =>
  items.some(({ restart }) => restart) ? html`<cb-callout>${t('restart.needed')}</cb-callout>` : nothing;

/** Restarts Home Assistant as the person who is signed in, so neither Codex nor the Bridge takes part. */
@customElement('cb-restart')
class Restart extends LitElement {
  @property({ attribute: false }) session!: Session;
  @state() private stage: 'offered' | 'restarting' | 'done' = 'offered';
  @state() private refusal = '';

  override render() {
    if (this.stage === 'done') return html`<cb-callout role="status">${t('restart.done')}</cb-callout>`;
    const isBusy = this.stage === 'restarting';
    return html`<cb-callout level="warning" role="status">
        ${t(isBusy ? 'restart.under_way' : 'restart.waiting')}
        <button slot="action" class="button" ?disabled=${isBusy} @click=${this.#restart}>${isBusy ? spinner : nothing}${t('restart.button')}</button>
      </cb-callout>
      ${this.refusal ? html`<cb-callout level="error" role="alert">${this.refusal}</cb-callout>` : nothing}`;
  }

  async #restart(): Promise<void> {
    const { connection } = this.session.hass();
    const back = () => {
      connection.removeEventListener('ready', back);
      this.stage = 'done';
    };
    [this.stage, this.refusal] = ['restarting', ''];
    connection.addEventListener('ready', back);
    try {
      await connection.sendMessagePromise({ type: 'call_service', domain: 'homeassistant', service: 'restart' });
    } catch (failure) {
      const { message, error } = failure as { message?: string; error?: { code: unknown } };
      // It may stop before it has answered.
      if (failure === ERR_CONNECTION_LOST || error?.code === ERR_CONNECTION_LOST) return;
      connection.removeEventListener('ready', back);
      [this.stage, this.refusal] = ['offered', message ?? t('restart.failed')];
    }
  }

  static override styles = [base, css`:host { display: grid; gap: 8px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-restart': Restart;
  }
}
