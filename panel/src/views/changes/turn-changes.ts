import { mdiChevronRight, mdiUndo } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action, watch } from '../../components/element.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import { fetchTurnChanges, undoTurn } from '../../data/changes.ts';
import type { FileChange, TurnChanges } from '../../data/contract.ts';
import { Resource } from '../../data/resource.ts';
import { t } from '../../strings/index.ts';
import './file-diff.ts';
import { changeStyles } from './styles.ts';

const PAGE = 50;
const UNFOLDED_UP_TO = 3;
const NAMES_IN_WARNING = 5;

const pathsThatAre = (wanted: FileChange['state'], files: FileChange[]) =>
  files.flatMap(({ path, state }) => (state === wanted ? [path] : []));

/** What one turn changed, with the way back. */
@customElement('cb-turn-changes')
class ChangesOfTurn extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) turnId = '';
  @property({ attribute: false }) files = 0;
  @property({ attribute: false }) undone = 0;
  @property({ attribute: false }) notKept = false;
  @property({ attribute: false }) open = false;
  @state() private shown = PAGE;
  @state() private justUndone = false;
  readonly #changes = new Resource(() => fetchTurnChanges(this.api, this.turnId));
  readonly #undoing = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.#changes]);
  }

  override willUpdate(changed: PropertyValues): void {
    if ((changed.has('undone') || changed.has('notKept')) && this.#changes.value) this.#changes.load();
  }

  async #undo(): Promise<void> {
    // Afresh, so that the question names what has been edited by now.
    const now = await fetchTurnChanges(this.api, this.turnId);
    this.#changes.set(now);
    if (pathsThatAre('undoable', now.files).length === 0) return;
    const edited = pathsThatAre('edited', now.files);
    const names = edited.slice(0, NAMES_IN_WARNING).join(', ') + (edited.length > NAMES_IN_WARNING ? ', …' : '');
    const keep_later_edits = edited.length > 0;
    const agreed = await confirm(this, {
      heading: t('changes.confirm'),
      text: `${keep_later_edits ? t('changes.confirm_edited', { names }) : ''} ${t('changes.confirm_text')}`,
      action: t(keep_later_edits ? 'changes.undo_others' : 'changes.undo'),
    });
    if (!agreed) return;
    this.#changes.set(await undoTurn(this.api, this.turnId, { keep_later_edits }));
    this.justUndone = true;
    this.renderRoot.querySelector('summary')?.focus();
  }

  #body({ files, shared }: TurnChanges) {
    const has = (state: FileChange['state']) => pathsThatAre(state, files).length > 0;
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
      <div role="status">${this.justUndone ? note(t('changes.done')) : nothing}</div>
      ${problemCallout(this.#undoing.problem)}
      <div class="actions">
        ${files.length > this.shown ? html`<button class="button" @click=${showMore}>${t('changes.more')}</button>` : nothing}
        ${
          has('undoable')
            ? html`<button class="button" @click=${() => this.#undoing.run(() => this.#undo())}>
                ${this.#undoing.busy ? spinner : icon(mdiUndo)}${t('changes.undo')}
              </button>`
            : nothing
        }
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
      .actions:has(button) { display: flex; justify-content: end; gap: 8px; padding: 8px 12px; border-top: 1px solid var(--cb-line); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-turn-changes': ChangesOfTurn;
  }
}
