import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Item } from '../../data/contract.ts';
import { paths } from '../../data/routes.ts';
import { retryTurn } from '../../data/turns.ts';
import { type StringKey, t } from '../../strings/index.ts';

/** The causes that can pass, or be put right, with the same message still worth sending. */
const RETRY_HELPS = new Set([
  'provider_busy',
  'provider_unreachable',
  'provider_error',
  'provider_refused',
  'usage_limit',
  'model_unavailable',
  'signed_out',
  'turn_failed',
  'interrupted',
]);

const NEXT_STEPS: Record<string, [label: StringKey, path: string]> = {
  usage_limit: ['transcript.see_usage', paths.account],
  context_full: ['chat.untitled', paths.newChat],
};

/** The notice that ends a chat, with what can be done about it. */
@customElement('cb-failure')
class Failure extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) item!: Extract<Item, { kind: 'notice' }>;
  readonly #retrying = new Action(this);

  override render() {
    const { level, code, text } = this.item;
    const next = NEXT_STEPS[code];
    const retry = html`<button slot="action" class="button" ?disabled=${this.#retrying.busy} @click=${this.#retry}>${t('common.retry')}</button>`;
    return html`<cb-callout level=${level} .code=${code}>
        ${text}
        ${next ? html`<a slot="action" class="button" href=${next[1]}>${t(next[0])}</a>` : nothing}
        ${RETRY_HELPS.has(code) ? retry : nothing}
      </cb-callout>
      ${problemCallout(this.#retrying.problem)}`;
  }

  #retry(): void {
    this.#retrying.run(() => retryTurn(this.api, this.item.turn_id));
  }

  static override styles = [base, css`:host { display: grid; gap: 8px; margin: 10px 0; font-size: 14px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-failure': Failure;
  }
}
