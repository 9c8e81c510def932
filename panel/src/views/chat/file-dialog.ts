import { mdiClose } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { iconButton } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { FilePlace } from '../../data/files.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../preview/preview.ts';
import './download-button.ts';

/** A file that the transcript names, shown over it. Fires `close`. */
@customElement('cb-file-dialog')
class FileDialog extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) file!: FilePlace;
  @query('dialog') private dialog!: HTMLDialogElement;

  override firstUpdated(): void {
    this.dialog.showModal();
  }

  override render() {
    const { chatId, path, turnId } = this.file;
    return html`<dialog aria-labelledby="name" @close=${() => this.dispatchEvent(new Event('close'))}>
      <header>
        <h2 id="name" class="truncate">${path}</h2>
        <cb-download-button .session=${this.session} .file=${this.file}></cb-download-button>
        ${iconButton(mdiClose, t('transcript.close_file'), () => this.dialog.close())}
      </header>
      <cb-preview tabindex="0" .session=${this.session} .chatId=${chatId} .path=${path} .turnId=${turnId}></cb-preview>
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
      header { display: flex; align-items: center; gap: 8px; padding: 8px 8px 8px 16px; }
      h2 { flex: 1; font-size: 16px; }
      cb-preview { padding: 0 16px 16px; overflow: auto; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-file-dialog': FileDialog;
  }
}
