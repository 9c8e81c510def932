import { mdiClose } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { iconButton } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../preview/preview.ts';

/** A file that the transcript names, shown over it. Fires `close`. */
@customElement('cb-file-dialog')
class FileDialog extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  @property({ attribute: false }) path = '';
  @query('dialog') private dialog!: HTMLDialogElement;

  override firstUpdated(): void {
    this.dialog.showModal();
  }

  override render() {
    return html`<dialog aria-labelledby="name" @close=${() => this.dispatchEvent(new Event('close'))}>
      <header>
        <h2 id="name" class="truncate">${this.path}</h2>
        ${iconButton(mdiClose, t('transcript.close_file'), () => this.dialog.close())}
      </header>
      <cb-preview tabindex="0" .session=${this.session} .chatId=${this.chatId} .path=${this.path}></cb-preview>
    </dialog>`;
  }

  static override styles = [
    base,
    css`
      dialog {
        width: min(900px, 100% - 16px); max-width: none; max-height: calc(100dvh - 32px); padding: 0;
        border: 1px solid var(--cb-line); border-radius: 16px; background: var(--cb-surface); color: inherit;
      }
      dialog[open] { display: flex; flex-direction: column; }
      dialog::backdrop { background: #0007; }
      header { display: flex; align-items: center; justify-content: space-between; padding: 8px 8px 8px 16px; }
      h2 { font-size: 16px; }
      cb-preview { padding: 0 16px 16px; overflow: auto; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-file-dialog': FileDialog;
  }
}
