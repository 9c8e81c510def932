import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import './audit-log.ts';
import './grants.ts';
import './overview.ts';
import './tools.ts';

const TABS = {
  overview: (session: Session) => html`<cb-security-overview .session=${session}></cb-security-overview>`,
  tools: (session: Session) => html`<cb-home-tools .session=${session}></cb-home-tools>`,
  allowed: (session: Session) => html`<cb-grants .session=${session}></cb-grants>`,
  log: (session: Session) => html`<cb-audit-log .session=${session}></cb-audit-log>`,
};
const NAMES = Object.keys(TABS) as (keyof typeof TABS)[];

@customElement('cb-security')
class SecurityScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) tab: string | undefined;

  override render() {
    const shown = NAMES.find((name) => name === this.tab) ?? 'overview';
    return html`<div class="page stack">
      <nav aria-label=${t('security.title')}>
        ${NAMES.map(
          (name) =>
            html`<a href=${paths.security(name)} aria-current=${name === shown ? 'page' : nothing}>${t(`security.tab.${name}`)}</a>`,
        )}
      </nav>
      ${TABS[shown](this.session)}
    </div>`;
  }

  static override styles = [
    base,
    pageStyles,
    css`
      :host { scrollbar-gutter: stable; }
      nav { display: flex; overflow-x: auto; box-shadow: inset 0 -1px var(--cb-line); }
      nav a { flex: 1; padding: 11px 8px; color: var(--cb-muted); font-weight: 500; text-align: center; text-decoration: none; white-space: nowrap; }
      nav a:hover { color: var(--cb-text); }
      nav a[aria-current] { box-shadow: inset 0 -2px var(--cb-accent); color: var(--cb-link); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-security': SecurityScreen;
  }
}
