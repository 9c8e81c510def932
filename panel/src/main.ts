import { css, html, LitElement, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { base, theme } from './components/styles.ts';
import type { Hass } from './data/hass.ts';
import { Session } from './data/session.ts';
import { guardInput } from './guard/input-guard.ts';
import { t } from './strings/index.ts';
import './views/shell/shell.ts';

/** The element that Home Assistant creates. It alone sees `hass`, which is replaced on every state change. */
@customElement('codex-bridge-panel')
class Panel extends LitElement {
  @property({ attribute: false }) hass!: Hass;
  @property({ attribute: false }) narrow = false;
  @property({ attribute: false }) route?: { path: string };
  @state() private session: Session | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.session?.feed.start();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.session?.feed.stop();
  }

  override shouldUpdate(changed: PropertyValues<this>): boolean {
    const before = changed.get('hass');
    if (!this.hass) return false;
    this.session?.states.notify();
    if (!before || changed.size > 1) return true;
    return (['user', 'dockedSidebar', 'kioskMode'] as const).some((key) => before[key] !== this.hass[key]);
  }

  override willUpdate(): void {
    if (this.session || !this.hass.user?.is_admin) return;
    this.session = new Session(() => this.hass);
    if (this.isConnected) this.session.feed.start();
  }

  override firstUpdated(): void {
    guardInput(this);
  }

  override render() {
    if (!this.session) return html`<p class="hero">${t('shell.admin_only')}</p>`;
    const menuButton = !this.hass.kioskMode && (this.narrow || this.hass.dockedSidebar === 'always_hidden');
    return html`<cb-shell .session=${this.session} .path=${this.route?.path ?? ''} .menuButton=${menuButton}></cb-shell>`;
  }

  static override styles = [
    theme,
    base,
    css`
      :host {
        display: flex; background: var(--cb-surface);
        height: calc(100dvh - var(--safe-area-inset-top, 0px) - var(--safe-area-inset-bottom, 0px));
      }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'codex-bridge-panel': Panel;
  }
}
