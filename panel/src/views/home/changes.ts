import { mdiHistory } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { HomeChangeList } from '../../data/home-changes.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import type { Transcript } from '../../data/transcript.ts';
import { t } from '../../strings/index.ts';

/** Every chat asks for its changes and most have none, so the row's code waits for the first. */
const row = lazy(
  () => import('./change-row.ts'),
  (session: Session, change: HomeChangeList['items'][number], origin?: unknown) =>
    html`<cb-home-change .session=${session} .change=${change}>${origin}</cb-home-change>`,
);

/** Keeps a list of changes current while the element is on the page. */
abstract class ListsChanges extends LitElement {
  @property({ attribute: false }) session!: Session;
  protected list!: HomeChangeList;
  #stop: (() => void) | undefined;

  protected abstract readonly chatId: string | undefined;

  constructor() {
    super();
    watch(this, () => [this.list]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.list ??= new HomeChangeList(this.session.api, this.chatId);
    this.#stop = this.session.feed.listen(this.list);
    this.list.load();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop?.();
  }
}

/** Every change that Codex made to the home, or proposed. */
@customElement('cb-home-changes')
class ChangesScreen extends ListsChanges {
  protected readonly chatId = undefined;

  override render() {
    const { list, session } = this;
    if (list.loaded && !list.items.length && !list.problem) {
      return html`<div class="hero">
        <div class="mark">${icon(mdiHistory)}</div>
        <h2>${t('home_changes.empty')}</h2>
        <p class="muted">${t('home_changes.empty_help')}</p>
      </div>`;
    }
    return html`<div class="page stack">
      ${repeat(
        list.items,
        ({ id }) => id,
        (change) =>
          row(
            session,
            change,
            html`<span slot="origin"> · <a href=${paths.chat(change.chat_id)}>${t('inbox.open_chat')}</a></span>`,
          ),
      )}
      ${list.loaded || list.problem ? problemCallout(list.problem, () => list.load()) : html`<p class="muted">${t('common.loading')}</p>`}
      ${list.hasMore ? html`<button class="button" @click=${() => list.loadMore()}>${t('home_changes.more')}</button>` : nothing}
    </div>`;
  }

  static override styles = [base, pageStyles];
}

/** At the end of a chat: what became of the proposals that were decided since its last message. */
@customElement('cb-chat-changes')
class ChatChanges extends ListsChanges {
  @property({ attribute: false }) transcript!: Transcript;

  constructor() {
    super();
    watch(this, () => [this.transcript]);
  }

  protected get chatId(): string {
    return this.transcript.chatId;
  }

  override render() {
    const { items, loaded } = this.transcript;
    const asked = items.findLast(({ kind }) => kind === 'user')?.created_at ?? items[0]?.created_at ?? '';
    const decided = this.list.items.filter(
      ({ status, decided_at, created_at }) => loaded && status !== 'pending' && (decided_at ?? created_at) >= asked,
    );
    return repeat(
      decided.reverse(),
      ({ id }) => id,
      (change) => row(this.session, change),
    );
  }

  static override styles = css`
    :host { display: contents; }
    cb-home-change { margin: 10px 0; }
  `;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-home-changes': ChangesScreen;
    'cb-chat-changes': ChatChanges;
  }
}
