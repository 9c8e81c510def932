import { mdiInboxOutline } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { watch } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { InboxEntry } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { cardFor, eachEntry } from './cards.ts';
import { chatLink } from './chat-link.ts';

@customElement('cb-inbox')
class InboxScreen extends LitElement {
  @property({ attribute: false }) session!: Session;

  constructor() {
    super();
    watch(this, () => [this.session.inbox, this.session.chats]);
  }

  override render() {
    const { inbox } = this.session;
    if (inbox.value?.length === 0 && !inbox.problem) {
      return html`<div class="hero">
        <div class="mark">${icon(mdiInboxOutline)}</div>
        <h2>${t('inbox.empty')}</h2>
        <p class="muted">${t('inbox.empty_help')}</p>
      </div>`;
    }
    return html`<div class="page stack">${whenLoaded(inbox, (all) => eachEntry(all, (entry) => this.#entry(entry)))}</div>`;
  }

  #entry(entry: InboxEntry) {
    const { session } = this;
    return html`<div>
      <p class="origin muted">
        <span class="truncate grow">${entry.chat_id && chatLink(session, entry.chat_id)}</span>
        <time>${formatDateTime(entry.created_at, session.hass())}</time>
      </p>
      ${cardFor(session, entry)}
    </div>`;
  }

  static override styles = [
    base,
    pageStyles,
    css`.origin { display: flex; gap: 12px; padding: 6px 8px; font-size: 13px; }`,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-inbox': InboxScreen;
  }
}
