import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { cardStyles, pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { type ChatFilter, ChatList } from '../../data/chats.ts';
import { formatDateTime } from '../../data/format.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { linkRow, linkRowStyles } from './link-rows.ts';

/** The chats that pass `filter`, which is read once. */
@customElement('cb-chat-list')
class FilteredChats extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) filter!: ChatFilter;
  #chats!: ChatList;
  #stop: (() => void) | undefined;

  constructor() {
    super();
    watch(this, () => [this.#chats]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#chats = new ChatList(this.session.api, this.filter);
    this.#stop = this.session.feed.listen(this.#chats);
    this.#chats.load();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop?.();
  }

  override render() {
    const chats = this.#chats;
    const rows = chats.items.map(({ id, title, updated_at }) =>
      linkRow(paths.chat(id), title || t('chat.untitled'), formatDateTime(updated_at, this.session.hass())),
    );
    const empty = html`<p class="muted">${t(chats.loaded ? 'organise.none' : 'common.loading')}</p>`;
    return html`<div class="stack">
      ${rows.length ? html`<ul class="links">${rows}</ul>` : empty}
      ${problemCallout(chats.problem, () => chats.load())}
      ${chats.hasMore ? html`<button class="button more" @click=${() => chats.loadMore()}>${t('shell.more_chats')}</button>` : nothing}
    </div>`;
  }

  static override styles = [base, cardStyles, linkRowStyles];
}

@customElement('cb-archive')
class Archive extends LitElement {
  @property({ attribute: false }) session!: Session;

  override render() {
    return html`<div class="page"><section class="card">
      <p class="muted">${t('organise.archive_help')}</p>
      <cb-chat-list .session=${this.session} .filter=${{ archived: true }}></cb-chat-list>
    </section></div>`;
  }

  static override styles = [base, pageStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-chat-list': FilteredChats;
    'cb-archive': Archive;
  }
}
