import { mdiDownload } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { downloadFile, type FilePlace } from '../../data/files.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Saves a file that the transcript names, which the Files pane may not list. */
@customElement('cb-download-button')
class DownloadButton extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) file!: FilePlace;
  readonly #saving = new Action(this);

  override render() {
    const save = () => this.#saving.run(() => downloadFile(this.session.hass(), this.file));
    return html`<button class="button" @click=${save}>${icon(mdiDownload)} ${t('preview.download')}</button>
      ${problemCallout(this.#saving.problem)}`;
  }

  static override styles = [base, css`:host { display: grid; justify-items: start; gap: 8px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-download-button': DownloadButton;
  }
}
