import {
  mdiAccountCircleOutline,
  mdiAlertOutline,
  mdiArchiveOutline,
  mdiCalendarClockOutline,
  mdiChevronRight,
  mdiCircleMedium,
  mdiCogOutline,
  mdiFolderMultipleOutline,
  mdiHistory,
  mdiInboxOutline,
  mdiMagnify,
  mdiNoteTextOutline,
  mdiPuzzleOutline,
  mdiShieldCheckOutline,
  mdiSquareEditOutline,
  mdiToolboxOutline,
} from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { icon, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { needsSignIn, percentLeft, windowName } from '../../data/account.ts';
import type { ChatList } from '../../data/chats.ts';
import type { Chat } from '../../data/contract.ts';
import { recency } from '../../data/format.ts';
import { paths, type Route } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { hostTag, hostTagStyles } from '../host/tag.ts';

const PROJECTS_SHOWN = 5;

const current = (isCurrent: boolean) => (isCurrent ? 'page' : nothing);

function activity({ status, flagged }: Chat) {
  if (status === 'idle' && flagged) {
    const label = t('flagged.marker');
    return html`<span class="activity flagged" role="img" aria-label=${label} title=${label}>${icon(mdiAlertOutline)}</span>`;
  }
  if (status === 'idle') return nothing;
  const label = t(`chat.status.${status}`);
  return html`<span class="activity" role="img" aria-label=${label} title=${label}>
    ${status === 'running' ? spinner : icon(mdiCircleMedium)}
  </span>`;
}

@customElement('cb-sidebar')
class Sidebar extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) route!: Route;

  constructor() {
    super();
    watch(this, () => [
      this.session.chats,
      this.session.host,
      this.session.pinned,
      this.session.projects,
      this.session.account,
      this.session.usage,
      this.session.inbox,
    ]);
  }

  override render() {
    const { chats, pinned, projects } = this.session;
    const { screen, id } = this.route;
    const count = this.session.inbox.value?.length;
    return html`<a class="row" href=${paths.newChat} aria-current=${current(screen === 'chat' && !id)}>
        ${icon(mdiSquareEditOutline)} ${t('shell.new_chat')}
      </a>
      ${this.#link('search', paths.search, mdiMagnify, t('search.title'))}
      <a class="row" href=${paths.inbox} aria-current=${current(screen === 'inbox')} aria-label=${count ? t('inbox.waiting', { count }) : nothing}>
        ${icon(mdiInboxOutline)} ${t('inbox.title')} ${count ? html`<span class="badge">${count}</span>` : nothing}
      </a>
      <nav aria-label=${t('shell.chats')}>
        ${this.#link('projects', paths.projects, mdiFolderMultipleOutline, t('project.all'))}
        ${projects.items.slice(0, PROJECTS_SHOWN).map(
          (
            project,
          ) => html`<a class="row nested" href=${paths.project(project.id)} aria-current=${current(project.id === id)}>
            <span class="truncate" dir="auto">${project.name}</span>
          </a>`,
        )}
        ${pinned.items.length ? html`<h3>${t('organise.pinned')}</h3>` : nothing}
        ${repeat(
          pinned.items,
          (chat) => chat.id,
          (chat) => this.#chat(chat),
        )} ${this.#more(pinned)}
        ${this.#recent()}
        ${chats.loaded && !chats.items.length ? html`<p class="muted">${t('shell.no_chats')}</p>` : nothing}
        ${this.#more(chats)}
      </nav>
      <footer>
        ${this.#link('schedules', paths.schedules, mdiCalendarClockOutline, t('schedules.title'))}
        ${this.#link('changes', paths.changes, mdiHistory, t('home_changes.title'))}
        ${this.#link('notes', paths.notes, mdiNoteTextOutline, t('notes.title'))}
        ${this.#link('security', paths.security(), mdiShieldCheckOutline, t('security.title'))}
        <details ?open=${['abilities', 'archive', 'extensions', 'settings'].includes(screen)}>
          <summary class="row">${icon(mdiChevronRight)} ${t('settings.advanced')}</summary>
          ${this.#link('abilities', paths.abilities, mdiToolboxOutline, t('abilities.title'))}
          ${this.#link('archive', paths.archive, mdiArchiveOutline, t('organise.archive_title'))}
          ${this.#link('extensions', paths.extensions(), mdiPuzzleOutline, t('extensions.title'))}
          ${this.#link('settings', paths.settings, mdiCogOutline, t('settings.title'))}
        </details>
        ${this.#account()}
      </footer>`;
  }

  #link(screen: string, href: string, iconPath: string, label: string) {
    return html`<a class="row" href=${href} aria-current=${current(screen === this.route.screen)}>${icon(iconPath)} ${label}</a>`;
  }

  #more(list: ChatList) {
    return html`${list.hasMore ? html`<button class="row muted" @click=${() => list.loadMore()}>${t('shell.more_chats')}</button>` : nothing}
    ${problemCallout(list.problem, () => list.load())}`;
  }

  #chat(chat: Chat) {
    const project = this.session.projects.find(chat.project_id ?? undefined);
    return html`<a class="row" href=${paths.chat(chat.id)} title=${chat.title} aria-current=${current(chat.id === this.route.id)}>
      <span class="truncate name" dir="auto">${chat.title || t('chat.untitled')}</span>
      ${project && html`<small class="truncate project" dir="auto">${project.name}</small>`}${hostTag(this.session, chat.id)}${activity(chat)}
    </a>`;
  }

  #recent() {
    const items = this.session.chats.items.filter((chat) => !chat.pinned);
    const periodOf = recency(this.session.hass(), new Date());
    const periods = items.map((chat) => periodOf(chat.updated_at));
    const row = (chat: Chat, index: number) => {
      const period = periods[index];
      return html`${period && period !== periods[index - 1] ? html`<h3>${t(`shell.${period}`)}</h3>` : nothing}${this.#chat(chat)}`;
    };
    return repeat(items, (chat) => chat.id, row);
  }

  #account() {
    const account = this.session.account.value;
    const windows = this.session.usage.value?.windows ?? [];
    const [tightest] = [...windows].sort((a, b) => b.used_percent - a.used_percent);
    return html`<a class="row" href=${paths.account} aria-current=${current(this.route.screen === 'account')}>
      ${icon(mdiAccountCircleOutline)}
      <span class="who">
        <span class="truncate">${needsSignIn(account) ? t('account.signed_out') : (account?.email ?? t('account.title'))}</span>
        ${
          tightest &&
          html`<small class="truncate muted">
            ${windowName(tightest.minutes)} · ${t('account.left', { percent: percentLeft(tightest.used_percent) })}
          </small>`
        }
      </span>
    </a>`;
  }

  static override styles = [
    base,
    hostTagStyles,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; overflow-y: auto; }
      :host > .row { width: auto; margin: 8px 8px 0; font-weight: 500; }
      :host > .row + .row { margin-top: 0; }
      .badge { margin-inline-start: auto; }
      nav { flex: 1 0 200px; padding: 0 8px 8px; overflow-y: auto; }
      nav > .row:first-child { font-weight: 500; }
      .row.nested, details a.row { padding-inline-start: 42px; }
      .name { flex: 1; }
      .project { max-width: 35%; color: var(--cb-muted); }
      summary::-webkit-details-marker { display: none; }
      [open] summary .icon { rotate: 90deg; }
      nav p { padding: 16px 12px; }
      h3 { padding: 18px 12px 4px; color: var(--cb-muted); font-size: 12px; }
      .row {
        display: flex; flex: none; align-items: center; gap: 10px; width: 100%; min-height: 38px; padding: 6px 12px;
        border-radius: 10px; text-decoration: none;
      }
      a.row { color: inherit; }
      .row:hover { background: var(--cb-tint); }
      .row[aria-current] { background: var(--cb-hover); }
      .activity { display: grid; flex: none; margin-inline-start: auto; color: var(--cb-accent); }
      .activity.flagged { --icon-size: 18px; color: var(--cb-warning); }
      footer { padding: 8px; border-top: 1px solid var(--cb-line); }
      /* Where height is short, the chats need it more. */
      @media (max-height: 860px) {
        footer { display: grid; grid-template-columns: 1fr 1fr; }
        footer > :is(details, :last-child) { grid-column: 1 / -1; }
      }
      .who { display: grid; min-width: 0; line-height: 1.35; }
      @media (pointer: coarse) { .row { min-height: 44px; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-sidebar': Sidebar;
  }
}
