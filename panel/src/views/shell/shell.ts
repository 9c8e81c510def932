import { mdiClose, mdiForumOutline, mdiInboxOutline, mdiMenu, mdiSquareEditOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { fire, watch, watchWidth } from '../../components/element.ts';
import { iconButton, iconLink } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import { base } from '../../components/styles.ts';
import { parseRoute, paths, type Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { screenFor } from './screens.ts';
import './sidebar.ts';
import { statusBanner, statusOf, statusPage } from './status.ts';

/** Below this width the chat list becomes a drawer. */
const COMPACT_WIDTH = 760;

const restoreCard = lazy(
  () => import('./restore-card.ts'),
  (session: Session) => html`<cb-restore-card .session=${session}></cb-restore-card>`,
);

@customElement('cb-shell')
class Shell extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) path = '';
  @property({ attribute: false }) menuButton = false;
  @state() private compact = innerWidth < COMPACT_WIDTH;
  @query('dialog') private drawer!: HTMLDialogElement | null;
  /** Once a screen has been usable it stays through an outage, and with it focus, selection and scroll position. */
  #wasReady = false;

  constructor() {
    super();
    watchWidth(this, (width) => {
      this.compact = width < COMPACT_WIDTH;
    });
    watch(this, () => {
      const { feed, health, account, capabilities, chats, projects, inbox, restore } = this.session;
      return [feed, health, account, capabilities, chats, projects, inbox, restore];
    });
  }

  override render() {
    const { session } = this;
    const route = parseRoute(this.path);
    const screen = screenFor(session, route);
    const status = statusOf(session);
    this.#wasReady ||= !status;
    const readable = this.#wasReady || (route.screen !== 'chat' || route.id ? session.account.value : false);
    const blocking = readable ? undefined : status;
    return html`${this.#sidebar(route)}
      <main>
        ${blocking ? this.#header(t('shell.name')) : this.#header(screen.title(session, route), screen.actions?.(route, session))}
        ${session.health.value?.scripted ? html`<p class="scripted">${t('shell.scripted')}</p>` : nothing}
        ${session.restore.value?.restored_at ? restoreCard(session) : nothing}
        ${blocking ? statusPage(session, blocking) : html`${statusBanner(session, status)}${screen.render(session, route)}`}
      </main>`;
  }

  #menu() {
    return this.menuButton ? iconButton(mdiMenu, t('shell.menu'), () => fire(this, 'hass-toggle-menu', null)) : nothing;
  }

  #header(title: string, actions?: unknown) {
    const heading = html`<h1 class="truncate" dir="auto">${title}</h1>${actions}`;
    if (!this.compact) return html`<header>${heading}</header>`;
    const count = this.session.inbox.value?.length;
    return html`<header>
      ${this.#menu()} ${heading}
      ${count ? iconLink(mdiInboxOutline, t('inbox.waiting', { count }), paths.inbox, html`<span class="badge">${count}</span>`) : nothing}
      ${iconButton(mdiForumOutline, t('shell.chats'), () => this.drawer?.showModal())}
      ${iconLink(mdiSquareEditOutline, t('shell.new_chat'), paths.newChat)}
    </header>`;
  }

  #sidebar(route: Route) {
    const list = html`<cb-sidebar .session=${this.session} .route=${route}></cb-sidebar>`;
    if (!this.compact)
      return html`<div class="side"><div class="top">${this.#menu()}<h2>${t('shell.name')}</h2></div>${list}</div>`;
    return html`<dialog aria-label=${t('shell.chats')} @click=${this.#drawerClicked}>
      <div class="side">
        <div class="top"><h2>${t('shell.chats')}</h2>${iconButton(mdiClose, t('shell.close_chats'), () => this.drawer?.close())}</div>
        ${list}
      </div>
    </dialog>`;
  }

  #drawerClicked(event: Event): void {
    const onBackdrop = event.target === this.drawer;
    if (onBackdrop || event.composedPath().some((target) => target instanceof HTMLAnchorElement)) this.drawer?.close();
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; min-width: 0; }
      main { display: flex; flex: 1; flex-direction: column; min-width: 0; }
      header, .top { display: flex; flex: none; align-items: center; height: var(--cb-header); padding: 0 8px; }
      header, .top { --icon-size: 22px; border-bottom: 1px solid var(--cb-line); }
      h1, .top h2 { flex: 1; padding: 0 12px; font-size: 16px; }
      .top h2 { font-size: 20px; font-weight: 400; }
      .side {
        display: flex; flex: none; flex-direction: column; width: 272px; height: 100%;
        border-inline-end: 1px solid var(--cb-line); background: var(--cb-side);
      }
      dialog {
        height: 100%; max-height: none; margin: 0; margin-inline-start: auto; border: 0; color: inherit;
        padding: var(--safe-area-inset-top, 0) 0 var(--safe-area-inset-bottom, 0); background: var(--cb-side);
      }
      dialog .side { width: min(304px, 84vw); border: 0; }
      dialog::backdrop { background: #0007; }
      main > cb-callout { border-radius: 0; }
      .scripted {
        padding: 5px 16px; font-size: 13px; text-align: center;
        background: color-mix(in srgb, var(--cb-accent) 10%, transparent);
      }
      .hero { max-width: 520px; overflow: auto; overflow-wrap: anywhere; }
      .mark .spinner { width: 24px; height: 24px; }
      .mark.error { --cb-accent: var(--cb-error); color: var(--cb-error); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-shell': Shell;
  }
  interface HTMLElementEventMap {
    'hass-toggle-menu': CustomEvent<null>;
  }
}
