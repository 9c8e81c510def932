import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { styleMap } from 'lit/directives/style-map.js';
import { watchWidth } from '../../../components/element.ts';
import { spinner } from '../../../components/icon.ts';
import { base } from '../../../components/styles.ts';
import type { Session } from '../../../data/session.ts';
import { t } from '../../../strings/index.ts';
import type { SafeView } from './safe-view.ts';
import { type Box, Stage } from './stage.ts';
import { stagePage } from './stage-page.ts';

/** The desktop is a laptop's 1440 pixels, less Home Assistant's sidebar. */
const WIDTHS = { phone: 360, desktop: 1184 };
export type Device = keyof typeof WIDTHS;

/** How much of a long view shows until the person asks for all of it. */
const WINDOW_HEIGHT = 440;
const LEAD_IN = 72;
const MAX_HEIGHT = 30_000;
const REFRESH_MS = 500;

/** One view on one device, scaled down to fit, and opened at the first thing that changed. */
@customElement('cb-view-screen')
class ViewScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) view!: SafeView;
  @property({ reflect: true }) device: Device = 'phone';
  /** What a screen reader says in place of the drawing. */
  @property() summary = '';
  /** Called if Home Assistant's elements cannot be had. */
  @property({ attribute: false }) giveUp!: () => void;
  @state() private stage: Stage | undefined;
  @state() private wasSeen = false;
  @state() private isWhole = false;
  @state() private room = 0;
  @state() private height = 0;
  @state() private changes: Box[] = [];
  #timer: ReturnType<typeof setInterval> | undefined;
  /** Home Assistant's code is loaded, and the states followed, only for a preview that is in view. */
  readonly #sight = new IntersectionObserver((entries) => {
    clearInterval(this.#timer);
    if (!entries.at(-1)?.isIntersecting) return;
    this.wasSeen = true;
    this.#timer = setInterval(() => this.#refresh(), REFRESH_MS);
  });

  constructor() {
    super();
    watchWidth(this, (width) => {
      this.room = width;
    });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#sight.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sight.disconnect();
    clearInterval(this.#timer);
    this.stage?.clear();
    // A frame that leaves the page loses its window, and loads again when it comes back.
    this.stage = undefined;
  }

  override updated(changed: PropertyValues): void {
    if (!['stage', 'view', 'device'].some((name) => changed.has(name))) return;
    this.stage?.draw(this.view, this.device === 'phone');
  }

  override render() {
    const width = WIDTHS[this.device];
    const scale = Math.min(1, this.room / width) || 1;
    const { height } = this;
    const full = height * scale;
    const isLong = full > WINDOW_HEIGHT + LEAD_IN;
    const shown = !height ? WINDOW_HEIGHT / 2 : isLong && !this.isWhole ? WINDOW_HEIGHT : full;
    const skipped = Math.max(0, Math.min((this.changes[0]?.top ?? 0) * scale - LEAD_IN, full - shown));
    const toggle = () => {
      this.isWhole = !this.isWhole;
    };
    const sheet = {
      width: `${width}px`,
      height: `${height || WINDOW_HEIGHT}px`,
      transform: `translateY(${-skipped}px) scale(${scale})`,
    };
    return html`<div class="screen" role="img" aria-label=${this.summary} aria-busy=${!this.stage}
        ?data-more-above=${skipped > 0} ?data-more-below=${skipped + shown < full - 1}
        style=${styleMap({ width: `${width * scale}px`, height: `${shown}px` })}>
        <div class="sheet" inert style=${styleMap(sheet)}>
          ${this.wasSeen ? this.#frame() : nothing}${this.changes.map(outline)}
        </div>
        ${this.stage ? nothing : html`<p class="waiting">${spinner}${t('view_preview.loading')}</p>`}
      </div>
      ${isLong ? html`<button class="button" aria-expanded=${this.isWhole} @click=${toggle}>${t(this.isWhole ? 'view_preview.less' : 'view_preview.whole')}</button>` : nothing}`;
  }

  #frame() {
    return html`<iframe title=${t('view_preview.heading')} tabindex="-1" sandbox="allow-scripts allow-same-origin"
      srcdoc=${stagePage()} @load=${this.#open}></iframe>`;
  }

  async #open(event: Event): Promise<void> {
    const frame = event.target as HTMLIFrameElement;
    const page = frame.contentDocument;
    const stage = await Stage.open(frame, this.session.hass).catch((error) => {
      console.warn('Codex Bridge cannot draw a preview.', error);
    });
    if (frame.contentDocument !== page) return;
    if (!stage) return this.giveUp();
    this.stage = stage;
    stage.watch(() => this.#refresh());
  }

  #refresh(): void {
    if (!this.stage) return;
    this.stage.refresh();
    this.height = Math.min(this.stage.height, MAX_HEIGHT);
    const changes = this.view.hasChanges ? this.stage.changes : [];
    if (JSON.stringify(changes) !== JSON.stringify(this.changes)) this.changes = changes;
  }

  static override styles = [
    base,
    css`
      :host { display: grid; grid-template-columns: minmax(0, 1fr); justify-items: center; gap: 8px; }
      .screen {
        position: relative; overflow: clip; max-width: 100%; border-radius: 10px; direction: ltr;
        background: var(--cb-side); box-shadow: 0 0 0 1px var(--cb-line), 0 2px 10px #00000014;
      }
      :host([device='phone']) .screen { border-radius: 18px; }
      .screen::before, .screen::after { position: absolute; z-index: 1; inset-inline: 0; height: 36px; }
      [data-more-above]::before { content: ''; top: 0; background: linear-gradient(var(--cb-side), transparent); }
      [data-more-below]::after { content: ''; bottom: 0; background: linear-gradient(transparent, var(--cb-side)); }
      .sheet { position: absolute; top: 0; left: 0; transform-origin: 0 0; pointer-events: none; }
      iframe { display: block; width: 100%; height: 100%; border: 0; }
      [aria-busy='true'] .sheet { opacity: 0; }
      .outline { position: absolute; border-radius: 12px; outline: 2px solid var(--cb-accent); outline-offset: -1px; }
      :host([device='desktop']) .outline { outline-width: 4px; outline-offset: -2px; }
      .waiting { position: absolute; inset: 0; display: flex; align-items: center; justify-content: center; gap: 8px; color: var(--cb-muted); }
    `,
  ];
}

const outline = ({ top, left, width, height }: Box) =>
  html`<div class="outline" style=${styleMap({ top: `${top}px`, left: `${left}px`, width: `${width}px`, height: `${height}px` })}></div>`;

declare global {
  interface HTMLElementTagNameMap {
    'cb-view-screen': ViewScreen;
  }
}
