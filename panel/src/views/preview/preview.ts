import { css, html, LitElement, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { whileShown } from '../../components/while-shown.ts';
import { problemOf } from '../../data/api.ts';
import type { FileVersion, TextPreview } from '../../data/contract.ts';
import { downloadFile, fetchFileVersion, fetchPreview } from '../../data/files.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { renderText, textStyles } from './text.ts';

const LOOK_AGAIN_MS = 2000;
/** Any other failure may pass, so the file is asked for again. */
const NOT_SHOWABLE = ['no_preview', 'preview_too_large'];

type Shown =
  | { kind: 'loading' }
  | { kind: 'refused'; why: string }
  | { kind: 'text'; preview: TextPreview }
  | { kind: 'image'; url: string }
  | { kind: 'pdf'; file: Blob };

/** Shows a workspace file as the Bridge has classed it, or offers the download. Nothing is ever embedded. */
@customElement('cb-preview')
class Preview extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  @property({ attribute: false }) path = '';
  @property({ attribute: false }) turnId: string | undefined;
  @state() private shown: Shown = { kind: 'loading' };
  readonly #saving = new Action(this);
  /** Of the file as it is shown. */
  #version: FileVersion['version'] | undefined;
  #requests = 0;
  #answered = 0;

  constructor() {
    super();
    whileShown(this, LOOK_AGAIN_MS, () => this.#answered === this.#requests && this.#refresh());
  }

  override willUpdate(changed: PropertyValues): void {
    if (changed.has('path') || changed.has('chatId') || changed.has('turnId')) this.#load();
  }

  #load(): void {
    this.shown = { kind: 'loading' };
    this.#version = undefined;
    this.#refresh();
  }

  /** What is shown stays until its successor is here, so the reader keeps their place. */
  async #refresh(): Promise<void> {
    const request = ++this.#requests;
    let version: FileVersion['version'] | undefined;
    try {
      ({ version } = await fetchFileVersion(this.session.api, this));
      if (version === this.#version) return;
      const shown = await this.#fetch();
      if (request !== this.#requests) return;
      this.shown = shown;
      this.#version = version;
    } catch (error) {
      if (request !== this.#requests) return;
      const { code, message } = problemOf(error);
      const isAboutFile = version === null || NOT_SHOWABLE.includes(code);
      if (isAboutFile) this.#version = version;
      if (isAboutFile || this.#version === undefined) this.#refuse(message);
    } finally {
      if (request === this.#requests) this.#answered = request;
    }
  }

  async #fetch(): Promise<Shown> {
    const file = await fetchPreview(this.session.api, this);
    if (!(file instanceof Blob)) return { kind: 'text', preview: file };
    if (file.type.startsWith('image/')) return { kind: 'image', url: URL.createObjectURL(file) };
    // An old browser cannot run PDF.js.
    return import('./pdf.ts').then(
      () => ({ kind: 'pdf', file }),
      () => ({ kind: 'refused', why: t('preview.pdf.failed') }),
    );
  }

  #refuse(why: string): void {
    this.shown = { kind: 'refused', why };
  }

  override render() {
    const { shown } = this;
    const name = this.path.slice(this.path.lastIndexOf('/') + 1);
    switch (shown.kind) {
      case 'loading':
        return html`<p class="loading muted" role="status">${spinner}${t('common.loading')}</p>`;
      case 'text':
        return guard([shown], () => renderText(shown.preview, name));
      case 'image': {
        const release = () => URL.revokeObjectURL(shown.url);
        const fail = () => {
          release();
          this.#refuse(t('preview.image_failed'));
        };
        return html`<img src=${shown.url} alt=${name} @load=${release} @error=${fail} />`;
      }
      case 'pdf':
        return html`<cb-pdf .file=${shown.file} @preview-failed=${({ detail }: CustomEvent<string>) => this.#refuse(detail)}></cb-pdf>`;
      case 'refused': {
        const save = () => this.#saving.run(() => downloadFile(this.session.hass(), this));
        return html`<cb-callout role="status">
            ${shown.why}<button slot="action" class="button" @click=${save}>${t('preview.download')}</button>
          </cb-callout>
          ${problemCallout(this.#saving.problem)}`;
      }
    }
  }

  static override styles = [
    base,
    textStyles,
    css`
      :host { display: block; min-width: 0; }
      .loading { display: flex; align-items: center; gap: 8px; }
      cb-callout { margin-bottom: 8px; }
      img { display: block; max-width: 100%; border-radius: 8px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-preview': Preview;
  }
}
