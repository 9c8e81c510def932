import { mdiAlertCircleOutline, mdiClose, mdiFileOutline, mdiRefresh } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { watch } from '../../components/element.ts';
import { icon, iconButton } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { FileUpload } from '../../data/upload.ts';
import type { UploadTray } from '../../data/upload-tray.ts';
import { t } from '../../strings/index.ts';
import { formatSize } from './size.ts';

/** A tray's files, each with its progress or its problem. */
@customElement('cb-attachments')
class Attachments extends LitElement {
  @property({ attribute: false }) tray!: UploadTray;
  @property({ attribute: false }) retry!: (file: File) => void;
  @property() label = '';

  constructor() {
    super();
    watch(this, () => [this.tray]);
  }

  override render() {
    const { uploads } = this.tray;
    return uploads.length > 0
      ? html`<ul aria-label=${this.label}>${uploads.map((each) => this.#chip(each))}</ul>`
      : nothing;
  }

  #chip(upload: FileUpload) {
    const { saved, problem, file } = upload;
    const remove = () => {
      upload.cancel();
      this.tray.remove(upload);
    };
    return html`<li class=${problem ? 'failed' : ''}>
      ${icon(problem ? mdiAlertCircleOutline : mdiFileOutline)}
      <div><div class="truncate" dir="auto" title=${saved.name}>${saved.name}</div>${this.#state(upload)}</div>
      ${problem && file ? iconButton(mdiRefresh, t('common.retry'), () => this.retry(file)) : nothing}
      ${iconButton(mdiClose, t('files.remove', { name: saved.name }), remove)}
    </li>`;
  }

  #state({ saved: { name, size, whole }, problem, reconnecting, offset }: FileUpload) {
    if (problem) return html`<small role="alert">${problem.message}</small>`;
    if (whole)
      return html`<small class="muted">${formatSize(size, document.documentElement.lang || undefined)}</small>`;
    if (reconnecting) return html`<small role="status">${t('files.reconnecting')}</small>`;
    return html`<progress aria-label=${t('files.progress', { name })} max=${size || 1} value=${offset}></progress>`;
  }

  static override styles = [
    base,
    css`
      :host { --button-size: 32px; --icon-size: 18px; display: block; min-width: 0; }
      ul { display: flex; flex-wrap: wrap; gap: 6px; max-height: 30vh; margin: 0; padding: 10px 10px 0; overflow-y: auto; }
      li { display: flex; align-items: center; gap: 6px; max-width: min(100%, 260px); padding: 4px; padding-inline-start: 10px; }
      li { border-radius: 14px; background: var(--cb-tint); line-height: 1.3; }
      li > div { min-width: 0; }
      .failed { max-width: 100%; background: color-mix(in srgb, var(--cb-error) 12%, transparent); }
      .failed > .icon { color: var(--cb-error); }
      small { display: block; font-size: 12px; }
      progress { display: block; width: 100%; min-width: 96px; height: 4px; margin: 6px 0; border: 0; appearance: none; }
      progress, progress::-webkit-progress-bar { background: var(--cb-line); }
      progress::-webkit-progress-value { background: var(--cb-accent); }
      progress::-moz-progress-bar { background: var(--cb-accent); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-attachments': Attachments;
  }
}
