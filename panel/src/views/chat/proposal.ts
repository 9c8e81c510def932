import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import '../../components/copy-button.ts';
import { Action, watch } from '../../components/element.ts';
import '../../components/markdown.ts';
import { base } from '../../components/styles.ts';
import { startTurn, updateChat } from '../../data/chats.ts';
import type { Mode } from '../../data/contract.ts';
import type { OpenChat } from '../../data/open-chat.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

@customElement('cb-proposal')
class Proposal extends LitElement {
  @property({ attribute: false }) text = '';

  override render() {
    return html`<header>
        <h3>${t('proposal.title')}</h3>
        <cb-copy-button .text=${this.text} label=${t('proposal.copy')}></cb-copy-button>
      </header>
      <cb-markdown .text=${this.text}></cb-markdown>`;
  }

  static override styles = [
    base,
    css`
      :host { display: block; margin: 12px 0; padding: 6px 16px 14px; border: 1px solid var(--cb-line); border-radius: 16px; }
      header { display: flex; align-items: center; justify-content: space-between; margin-inline-end: -8px; }
      h3 { color: var(--cb-muted); font-size: 13px; }
    `,
  ];
}

/** Offers to leave Plan mode, while the chat's last turn is one that proposed a plan. */
@customElement('cb-carry-out')
class CarryOut extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) open!: OpenChat;
  readonly #action = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.open.transcript]);
  }

  override updated(): void {
    this.hidden = this.renderRoot.childElementCount === 0;
  }

  override render() {
    const { items } = this.open.transcript;
    const plan = items.findLast(({ kind }) => kind === 'proposed_plan');
    if (plan?.status !== 'completed' || plan.turn_id !== items.at(-1)?.turn_id) return nothing;
    const button = (mode: 'ask' | 'auto') => html`<button class="button ${mode === 'auto' ? 'primary' : ''}"
      ?disabled=${this.#action.busy} @click=${() => this.#start(plan.id, mode)}>${t(`proposal.${mode}`)}</button>`;
    return html`${problemCallout(this.#action.problem)}<p>${t('proposal.ready')}</p>${button('ask')}${button('auto')}`;
  }

  #start(planId: string, mode: Mode): void {
    const { api } = this.session;
    const { chatId } = this.open.transcript;
    this.#action.run(async () => {
      await updateChat(api, chatId, { mode });
      try {
        await startTurn(api, chatId, { text: t('proposal.prompt'), idempotency_key: `plan:${planId}` });
      } catch (error) {
        // Back in Plan mode, the offer stays on screen with the reason.
        await updateChat(api, chatId, { mode: 'plan' });
        throw error;
      }
    });
  }

  static override styles = [
    base,
    css`
      :host(:not([hidden])) { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: 8px; }
      cb-callout { width: 100%; }
      p { flex: 1 0 140px; padding-inline-start: 8px; }
      @media (max-width: 600px) { p { flex-basis: 100%; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-proposal': Proposal;
    'cb-carry-out': CarryOut;
  }
}
