import { mdiChevronRight } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import '../../components/diff.ts';
import { watch } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { whenLoaded } from '../../components/fetched.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import { fetchDiff } from '../../data/changes.ts';
import type { Direction, FileChange, FileDiff, PlannedFile } from '../../data/contract.ts';
import { Resource } from '../../data/resource.ts';
import { t } from '../../strings/index.ts';
import { changeStyles } from './styles.ts';

export const PAGE = 50;
export const UNFOLDED_UP_TO = 3;

function body({ diff, omitted, modes }: FileDiff) {
  const note = t(omitted ? `changes.omitted.${omitted}` : 'changes.no_lines');
  return html`${modes ? html`<p class="muted">${t('changes.modes', modes)}</p>` : nothing}
    ${diff ? html`<cb-diff .text=${diff}></cb-diff>` : html`<p class="muted">${note}</p>`}`;
}

/** One changed file. Its lines are fetched when it is unfolded. */
@customElement('cb-file-diff')
class ChangedFile extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) turnId = '';
  @property({ attribute: false }) file!: FileChange | PlannedFile;
  /** Set for what an undo or a redo is about to do. */
  @property({ attribute: false }) direction: Direction | undefined;
  @property({ attribute: false }) open = false;
  readonly #diff = new Resource(() => fetchDiff(this.api, this.turnId, this.file.path, this.direction));

  constructor() {
    super();
    watch(this, () => [this.#diff]);
  }

  override render() {
    const { path, type, change } = this.file;
    const state = 'state' in this.file ? this.file.state : 'undoable';
    return html`<details class="file" ?open=${this.open} @toggle=${() => this.#diff.value ?? this.#diff.load()}>
      <summary>
        ${icon(mdiChevronRight)}
        <code class="grow truncate" title=${path}>${revealed(type === 'folder' ? `${path}/` : path)}</code>
        <span class="muted">${this.direction ? t(`changes.planned.${change}`) : t(`changes.${change}`)}</span>
        ${state === 'undoable' ? nothing : html`<span class="tag">${t(`changes.state.${state}`)}</span>`}
      </summary>
      ${whenLoaded(this.#diff, body)}
    </details>`;
  }

  static override styles = [base, exactTextStyles, changeStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-file-diff': ChangedFile;
  }
}
