import { mdiChevronLeft, mdiChevronRight, mdiMagnifyMinusOutline, mdiMagnifyPlusOutline } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { PDFDocumentLoadingTask, PDFPageProxy, RenderTask } from 'pdfjs-dist';
import { GlobalWorkerOptions, getDocument, version } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { fire, watchWidth } from '../../components/element.ts';
import { iconButton, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { t } from '../../strings/index.ts';

/** The build copies these beside the bundle. */
const ASSETS = new URL(`pdfjs-${version}/`, import.meta.url).href;
/** Multiples of the width that fits. */
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
/** Phones refuse larger canvases. */
const MAX_CANVAS_PIXELS = 16_000_000;
const MAX_CANVAS_SIDE = 8192;
const MAX_IMAGE_PIXELS = 50_000_000;

GlobalWorkerOptions.workerSrc = `${ASSETS}worker.js`;

/** One page at a time, on a canvas. With no annotation layer and no scripting engine, nothing in a PDF can act. */
@customElement('cb-pdf')
class Pdf extends LitElement {
  @property({ attribute: false }) file!: Blob;
  @state() private page = 1;
  @state() private pages = 0;
  @state() private zoom = 1;
  @state() private width = 0;
  @state() private drawing = true;
  @state() private canvas: HTMLCanvasElement | undefined;
  #loading: Promise<PDFDocumentLoadingTask> | undefined;
  #task: RenderTask | undefined;
  #version = 0;

  constructor() {
    super();
    watchWidth(this, (width) => {
      this.width = width;
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#version++;
    this.#close();
    this.width = 0;
  }

  #close(): void {
    this.#loading?.then((loading) => loading.destroy());
    this.#loading = undefined;
  }

  override willUpdate(changed: PropertyValues): void {
    // A newer version of the file keeps the page and the zoom, and the old drawing stays until the new one is ready.
    if (changed.has('file')) this.#close();
    if (this.width && ['file', 'page', 'zoom', 'width'].some((name) => changed.has(name))) this.#draw();
  }

  async #open(): Promise<PDFDocumentLoadingTask> {
    return getDocument({
      data: await this.file.arrayBuffer(),
      enableXfa: false,
      useSystemFonts: false,
      maxImageSize: MAX_IMAGE_PIXELS,
      cMapUrl: `${ASSETS}cmaps/`,
      standardFontDataUrl: `${ASSETS}standard_fonts/`,
      wasmUrl: `${ASSETS}wasm/`,
      iccUrl: `${ASSETS}iccs/`,
    });
  }

  async #draw(): Promise<void> {
    const version = ++this.#version;
    this.#task?.cancel();
    this.drawing = true;
    try {
      this.#loading ??= this.#open();
      const pdf = await (await this.#loading).promise;
      if (version !== this.#version) return;
      this.pages = pdf.numPages;
      this.page = Math.min(this.page, this.pages);
      const page = await pdf.getPage(this.page);
      if (version !== this.#version) return;
      const canvas = await this.#paint(page);
      const { items } = await page.getTextContent();
      if (version !== this.#version) return;
      // A screen reader reads what a canvas contains.
      canvas.textContent = items.map((item) => ('str' in item ? item.str : '')).join(' ');
      this.canvas = canvas;
      this.drawing = false;
      page.cleanup();
    } catch (error) {
      if (version !== this.#version) return;
      const locked = (error as Error).name === 'PasswordException';
      fire(this, 'preview-failed', t(locked ? 'preview.pdf.locked' : 'preview.pdf.failed'));
    }
  }

  async #paint(page: PDFPageProxy): Promise<HTMLCanvasElement> {
    const { width, height } = page.getViewport({ scale: 1 });
    const scale = Math.min(
      (this.width * this.zoom * devicePixelRatio) / width,
      Math.sqrt(MAX_CANVAS_PIXELS / (width * height)),
      MAX_CANVAS_SIDE / Math.max(width, height),
    );
    const viewport = page.getViewport({ scale });
    const canvas = document.createElement('canvas');
    canvas.width = Math.ceil(viewport.width);
    canvas.height = Math.ceil(viewport.height);
    canvas.style.width = `${this.zoom * 100}%`;
    this.#task = page.render({ canvas, viewport });
    await this.#task.promise;
    return canvas;
  }

  #turn(step: number): void {
    this.page = Math.max(1, Math.min(this.pages, this.page + step));
  }

  #magnify(step: number): void {
    this.zoom = ZOOMS[ZOOMS.indexOf(this.zoom) + step] ?? this.zoom;
  }

  override render() {
    const position = t('preview.pdf.page', { page: this.page, pages: this.pages });
    return html`<div class="bar">
        ${iconButton(mdiChevronLeft, t('preview.pdf.previous'), () => this.#turn(-1))}
        <span role="status">${this.pages ? position : t('preview.pdf.drawing')}</span>
        ${iconButton(mdiChevronRight, t('preview.pdf.next'), () => this.#turn(1))}
        <span class="progress">${this.drawing ? spinner : nothing}</span>
        ${iconButton(mdiMagnifyMinusOutline, t('preview.pdf.zoom_out'), () => this.#magnify(-1))}
        <span>${t('preview.pdf.zoom', { percent: this.zoom * 100 })}</span>
        ${iconButton(mdiMagnifyPlusOutline, t('preview.pdf.zoom_in'), () => this.#magnify(1))}
      </div>
      <div class="sheet" role="group" tabindex="0" aria-label=${position} aria-busy=${this.drawing}>${this.canvas}</div>`;
  }

  static override styles = [
    base,
    css`
      :host { --button-size: 36px; display: block; }
      .bar { display: flex; align-items: center; margin-bottom: 4px; font-variant-numeric: tabular-nums; white-space: nowrap; }
      .progress { display: flex; flex: 1; }
      .sheet { min-height: 120px; overflow: auto; border: 1px solid var(--cb-line); border-radius: 8px; background: var(--cb-tint); }
      canvas { display: block; margin: auto; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-pdf': Pdf;
  }
  interface HTMLElementEventMap {
    'preview-failed': CustomEvent<string>;
  }
}
