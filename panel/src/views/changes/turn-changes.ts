import { mdiChevronRight, mdiRedo, mdiUndo } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import { fetchReversal, fetchTurnChanges, reverseTurn } from '../../data/changes.ts';
import type { Direction, FileChange, TurnChanges } from '../../data/contract.ts';
import { Resource } from '../../data/resource.ts';
import { t } from '../../strings/index.ts';
import { PAGE, UNFOLDED_UP_TO } from './file-diff.ts';
import { reviewReversal } from './reversal-dialog.ts';
import { changeStyles } from './styles.ts';

/** What one turn changed, with the way back and forth. */
@customElement('cb-turn-changes')
class ChangesOfTurn extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) turnId = '';
  @property({ attribute: false }) files = 0;
  @property({ attribute: false }) undone = 0;
  @property({ attribute: false }) notKept = false;
  @property({ attribute: false }) open = false;
  @state() private shown = PAGE;
  @state() private justDone: Direction | undefined;
  readonly #changes = new Resource(() => fetchTurnChanges(this.api, this.turnId));
  readonly #reversing = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.#changes]);
  }

  override willUpdate(changed: PropertyValues): void {
    if ((changed.has('undone') || changed.has('notKept')) && this.#changes.value) this.#changes.load();
  }

  async #reverse(direction: Direction): Promise<void> {
    const { api, turnId } = this;
    const { hash, files } = await fetchReversal(api, turnId, direction);
    this.#changes.load();
    if (!(await reviewReversal(this, { api, turnId, direction, files }))) return;
    // The hash holds it to the later edits that were shown.
    this.#changes.set(await reverseTurn(api, turnId, direction, { hash, keep_later_edits: true }));
    this.justDone = direction;
    this.renderRoot.querySelector('summary')?.focus();
  }

  #button(direction: Direction) {
    return html`<button class="button" @click=${() => this.#reversing.run(() => this.#reverse(direction))}>
      ${this.#reversing.busy ? spinner : icon(direction === 'undo' ? mdiUndo : mdiRedo)}${t(`changes.go.${direction}`)}
    </button>`;
  }

  #body({ files, shared }: TurnChanges) {
    const has = (state: FileChange['state']) => files.some((file) => file.state === state);
    const note = (text: string) => html`<p class="muted">${text}</p>`;
    const showMore = () => {
      this.shown += PAGE;
    };
    return html`${repeat(
      files.slice(0, this.shown),
      ({ path }) => path,
      (file) =>
        html`<cb-file-diff .api=${this.api} .turnId=${this.turnId} .file=${file} .open=${files.length <= UNFOLDED_UP_TO}></cb-file-diff>`,
    )}
      ${shared ? note(t('changes.shared')) : nothing} ${has('not_kept') ? note(t('changes.not_kept')) : nothing}
      ${has('edited') && !has('undoable') ? note(t('changes.all_edited')) : nothing}
      <div role="status">${this.justDone ? note(t(`changes.done.${this.justDone}`)) : nothing}</div>
      ${problemCallout(this.#reversing.problem)}
      <div class="actions">
        ${files.length > this.shown ? html`<button class="button" @click=${showMore}>${t('changes.more')}</button>` : nothing}
        ${has('undone') ? this.#button('redo') : nothing} ${has('undoable') ? this.#button('undo') : nothing}
      </div>`;
  }

  override render() {
    const { files, undone } = this;
    const toggled = ({ target }: Event) => (target as HTMLDetailsElement).open && this.#changes.load();
    return html`<details class="card" ?open=${this.open} @toggle=${toggled}>
      <summary>
        ${icon(mdiChevronRight)}
        <span class="grow">${t(files === 1 ? 'changes.one' : 'changes.many', { count: files })}</span>
        ${undone ? html`<span class="tag">${t(undone === files ? 'changes.state.undone' : 'changes.partly_undone')}</span>` : nothing}
        ${this.notKept && !undone ? html`<span class="tag">${t('changes.state.not_kept')}</span>` : nothing}
      </summary>
      ${whenLoaded(this.#changes, (changes) => this.#body(changes))}
    </details>`;
  }

  static override styles = [
    base,
    changeStyles,
    css`
      :host { margin: 10px 0; }
      .actions:has(button) { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; padding: 8px 12px; border-top: 1px solid var(--cb-line); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-turn-changes': ChangesOfTurn;
  }
}
