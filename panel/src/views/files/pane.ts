import { mdiClose } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { iconButton } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import { base } from '../../components/styles.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import type { PaneView } from './beside.ts';
import './browser.ts';

const TABS = ['files', 'changes'] as const;
const NARROW = matchMedia('(max-width: 1199px)');

const changes = lazy(
  () => import('../changes/changes.ts'),
  (session: Session, chatId: string) => html`<cb-changes .session=${session} .chatId=${chatId}></cb-changes>`,
);

/** Stands beside the chat, or covers a narrow screen. As a dialog it takes the focus and gives it back. */
@customElement('cb-pane')
class Pane extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId!: string;
  @property({ attribute: false }) view!: PaneView;
  @property({ attribute: false }) show!: (view?: PaneView) => void;

  get #dialog() {
    return this.renderRoot.querySelector('dialog');
  }

  readonly #present = () => {
    this.#dialog?.close();
    if (NARROW.matches) this.#dialog?.showModal();
    else this.#dialog?.show();
  };

  override connectedCallback(): void {
    super.connectedCallback();
    NARROW.addEventListener('change', this.#present);
    this.updateComplete.then(this.#present);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    NARROW.removeEventListener('change', this.#present);
  }

  override render() {
    const { session, chatId, view } = this;
    const closed = () => this.#dialog?.open || this.show();
    return html`<dialog aria-label=${t('files.pane')} @close=${closed}>
      <div class="tabs">
        ${TABS.map(
          (tab) =>
            html`<button class="tab" aria-pressed=${tab === view.tab} @click=${() => this.show({ tab })}>${t(`files.tab.${tab}`)}</button>`,
        )}
        ${iconButton(mdiClose, t('files.close'), () => this.#dialog?.close())}
      </div>
      <div class="body">
        ${view.tab === 'files' ? html`<cb-file-browser .session=${session} .chatId=${chatId} .view=${view}></cb-file-browser>` : changes(session, chatId)}
      </div>
    </dialog>`;
  }

  static override styles = [
    base,
    css`
      :host { display: contents; }
      dialog { flex: none; flex-direction: column; margin: 0; padding: 0; border: 0; background: var(--cb-surface); color: inherit; }
      dialog[open] { display: flex; }
      dialog:not(:modal) { position: static; width: max(380px, 44%); height: auto; border-inline-start: 1px solid var(--cb-line); }
      dialog:modal { width: 100%; max-width: none; height: 100%; max-height: none; }
      dialog:modal { padding: env(safe-area-inset-top) 0 env(safe-area-inset-bottom); }
      .tabs { display: flex; align-items: center; padding: 0 8px; box-shadow: inset 0 -1px var(--cb-line); }
      .tabs .icon-button { margin-inline-start: auto; }
      .tab { padding: 13px 16px; color: var(--cb-muted); font-weight: 500; }
      .tab[aria-pressed='true'] { box-shadow: inset 0 -2px var(--cb-accent); color: var(--cb-link); }
      .body { display: flex; flex: 1; flex-direction: column; min-height: 0; overflow-y: auto; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-pane': Pane;
  }
}
