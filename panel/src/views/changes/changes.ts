import { mdiChevronRight } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import '../../components/diff.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { fetchChangedTurns, fetchUncommitted } from '../../data/changes.ts';
import type { ChangedTurn, SequencedEvent, Uncommitted } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { changeStyles } from './styles.ts';
import './turn-changes.ts';

function uncommitted({ diff, untracked, truncated }: Uncommitted) {
  const isClean = !diff && untracked.length === 0;
  return html`<details class="card git">
    <summary>${icon(mdiChevronRight)}${t('changes.git')}</summary>
    ${isClean ? html`<p class="muted">${t('changes.git_clean')}</p>` : nothing}
    ${truncated ? html`<p class="muted">${t('changes.git_truncated')}</p>` : nothing}
    ${untracked.map(
      (path) =>
        html`<div class="file line"><code class="grow truncate">${revealed(path)}</code><span class="muted">${t('changes.add')}</span></div>`,
    )}
    ${diff ? html`<cb-diff .text=${diff}></cb-diff>` : nothing}
  </details>`;
}

/** Every turn of a chat that changed files, newest first, and what git has yet to commit. */
@customElement('cb-changes')
class Changes extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  readonly #turns = fetched(this, () => fetchChangedTurns(this.session.api, this.chatId));
  readonly #git = fetched(this, () => fetchUncommitted(this.session.api, this.chatId));
  #stop: (() => void) | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#stop = this.session.feed.listen({ connected() {}, receive: (event) => this.#follow(event) });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stop?.();
  }

  override willUpdate(changed: PropertyValues): void {
    if (!changed.get('chatId')) return;
    for (const resource of [this.#turns, this.#git]) {
      resource.set(undefined);
      resource.load();
    }
  }

  #follow(event: SequencedEvent): void {
    const changed =
      event.type === 'item.updated' && event.item.kind === 'changes' && event.item.chat_id === this.chatId;
    const ended = event.type === 'turn.updated' && event.turn.ended_at && event.turn.chat_id === this.chatId;
    if (changed) this.#turns.load();
    if (changed || ended) this.#git.load();
  }

  #list(turns: ChangedTurn[]) {
    if (turns.length === 0) return html`<p class="empty muted">${t('changes.empty')}</p>`;
    return repeat(
      turns,
      ({ turn_id }) => turn_id,
      (turn, at) => html`<section>
        <p class="truncate" dir="auto">${turn.prompt}</p>
        <time class="muted" datetime=${turn.created_at}>${formatDateTime(turn.created_at, this.session.hass())}</time>
        <cb-turn-changes .api=${this.session.api} .turnId=${turn.turn_id} .files=${turn.files} .undone=${turn.undone} .notKept=${!!turn.not_kept} .open=${at === 0}></cb-turn-changes>
      </section>`,
    );
  }

  override render() {
    const git = this.#git;
    return html`${problemCallout(git.problem, () => git.load())} ${git.value?.repository ? uncommitted(git.value) : nothing}
      ${whenLoaded(this.#turns, (turns) => this.#list(turns))}`;
  }

  static override styles = [
    base,
    exactTextStyles,
    changeStyles,
    css`
      :host { flex: none; padding: 16px; }
      section, .git, cb-callout { margin-bottom: 16px; }
      section p { font-weight: 500; }
      time { font-size: 12px; }
      cb-turn-changes { margin-top: 6px; }
      .empty { padding: 24px 0; text-align: center; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-changes': Changes;
  }
}
