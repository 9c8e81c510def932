import { html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { tabStyles, tabs } from '../../components/tabs.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../host/set-up.ts';
import './audit-log.ts';
import './entity-view.ts';
import './grants.ts';
import './overview.ts';
import './tools.ts';

const TABS = {
  overview: (session: Session) => html`<cb-security-overview .session=${session}></cb-security-overview>`,
  tools: (session: Session) => html`<cb-home-tools .session=${session}></cb-home-tools>`,
  allowed: (session: Session) => html`<cb-grants .session=${session}></cb-grants>`,
  privacy: (session: Session) => html`<cb-entity-view .session=${session}></cb-entity-view>`,
  host: (session: Session) => html`<cb-host-set-up .session=${session}></cb-host-set-up>`,
  log: (session: Session) => html`<cb-audit-log .session=${session}></cb-audit-log>`,
};
const NAMES = Object.keys(TABS) as (keyof typeof TABS)[];

@customElement('cb-security')
class SecurityScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) tab: string | undefined;

  override render() {
    const shown = NAMES.find((name) => name === this.tab) ?? 'overview';
    const links = NAMES.map((name) => ({
      href: paths.security(name),
      label: t(`security.tab.${name}`),
      current: name === shown,
    }));
    return html`<div class="page stack">
      ${tabs(t('security.title'), links)}
      ${TABS[shown](this.session)}
    </div>`;
  }

  static override styles = [base, pageStyles, tabStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-security': SecurityScreen;
  }
}
