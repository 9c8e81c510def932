import { mdiArrowDown } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { iconButton, spinner } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import { base } from '../../components/styles.ts';
import type { Chat } from '../../data/contract.ts';
import type { FilePlace } from '../../data/files.ts';
import { type Row, rowsOf } from '../../data/rows.ts';
import type { Session } from '../../data/session.ts';
import type { Transcript } from '../../data/transcript.ts';
import { t } from '../../strings/index.ts';
import { itemStyles, renderItem } from './items.ts';
import { ReadingPlace } from './reading-place.ts';
import { runLine } from './run.ts';

const NEAR_END_PX = 32;
/** The next page is fetched this far before the reader gets to it. */
const NEAR_EDGE_PX = 600;
const ABOVE_TARGET_PX = 80;

const fileDialog = lazy(
  () => import('./file-dialog.ts'),
  (session: Session, file: FilePlace, closed: () => void) =>
    html`<cb-file-dialog .session=${session} .file=${file} @close=${closed}></cb-file-dialog>`,
);

@customElement('cb-transcript')
class TranscriptView extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) workspace: string | undefined;
  @property({ attribute: false }) transcript!: Transcript;
  @property({ attribute: false }) status: Chat['status'] | undefined;
  /** Whether new text keeps the end in view. Scrolling up stops it, and reaching the end starts it again. */
  @state() private following = true;
  @state() private openFile: FilePlace | undefined;
  @query('.scroller') private scroller!: HTMLElement;
  @query('.column') private column!: HTMLElement;
  #scrollTop = 0;
  #prompts = 0;
  #seeking = false;
  readonly #place = new ReadingPlace();
  /** Steps that the reader has opened or been led to, whose run therefore stays unfolded. */
  readonly #opened = new Set<string>();
  readonly #resizes = new ResizeObserver(() => this.#settle());

  constructor() {
    super();
    watch(this, () => [this.transcript]);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  /** However fast deltas arrive, they are drawn once a frame. */
  protected override async scheduleUpdate(): Promise<void> {
    await new Promise(requestAnimationFrame);
    super.scheduleUpdate();
  }

  /** A new prompt brings the end back into view. */
  override willUpdate(changed: PropertyValues<this>): void {
    // The chat has moved, and its items now say where their files lie.
    if (changed.get('workspace') && this.workspace) this.transcript.load();
    const { prompts, target } = this.transcript;
    if (prompts !== this.#prompts) this.following = true;
    this.#prompts = prompts;
    if (this.hasUpdated || !target) return;
    this.#seeking = true;
    this.#opened.add(target);
  }

  /** A page that replaces another of the same height resizes nothing. The rows draw their contents first. */
  override updated(): void {
    if (!this.following) requestAnimationFrame(() => this.#settle());
  }

  override firstUpdated(): void {
    this.#resizes.observe(this.scroller);
    this.#resizes.observe(this.column);
  }

  override render() {
    const { transcript, status = 'idle' } = this;
    const { items, loaded, problem, hasMore, hasNewer } = transcript;
    const rows = rowsOf(items, this.#opened, status !== 'idle' && !hasNewer);
    return html`<div class="scroller" role="region" aria-label=${t('chat.transcript')} tabindex="0" @scroll=${this.#scrolled}>
        <div class="column">
          ${hasMore ? html`<button class="button earlier" @click=${() => this.#page('loadMore')}>${t('chat.earlier')}</button>` : nothing}
          <div role="log" aria-busy=${!loaded || status === 'running'} @click=${this.#clicked} @cb-open-file=${this.#showFile}>
            ${repeat(
              rows,
              (row) => row.key,
              (row) => this.#row(row),
            )}
          </div>
          ${hasNewer ? html`<button class="button earlier" @click=${() => this.#page('loadNewer')}>${t('transcript.later')}</button>` : nothing}
          ${problemCallout(problem, () => transcript.load())}
          <slot></slot>
          <div class="step" role="status">
            ${status === 'idle' ? nothing : html`${status === 'waiting' ? nothing : spinner} ${t(`chat.status.${status}`)}`}
            ${status === 'idle' && !loaded && !problem ? t('common.loading') : nothing}
          </div>
        </div>
      </div>
      ${this.openFile ? fileDialog(this.session, this.openFile, () => this.#showFile()) : nothing}
      ${this.following ? nothing : html`<div class="latest">${iconButton(mdiArrowDown, t('chat.latest'), () => this.#showLatest())}</div>`}`;
  }

  #row(row: Row) {
    const { session, transcript, status = 'idle' } = this;
    if ('run' in row) {
      const toggle = () => {
        for (const { id } of row.run) this.#opened[row.open ? 'delete' : 'add'](id);
        this.requestUpdate();
      };
      return html`<div class="row" data-item=${row.run.at(-1)?.id}>${runLine(row.run, row.open, toggle)}</div>`;
    }
    const { item, next } = row;
    const workspace = item.workspace ?? this.workspace;
    const endsTurn = next
      ? next.turn_id !== item.turn_id || next.kind === 'changes'
      : status === 'idle' && !transcript.hasNewer;
    const endsChat = endsTurn && !next;
    const draw = () => renderItem(item, { session, workspace, endsTurn, endsChat });
    return html`<div class="row ${row.inRun ? 'in-run' : ''}" data-item=${item.id} aria-current=${item.id === transcript.target ? 'true' : nothing}>
      ${guard([item, workspace, endsTurn, endsChat], draw)}
    </div>`;
  }

  /** Puts the view where it belongs after the content has changed. */
  #settle(): void {
    const { scroller, transcript } = this;
    if (this.#seeking && transcript.loaded) {
      const target = scroller.querySelector<HTMLElement>('.row[aria-current]');
      // The page has come, but is not drawn yet.
      if (!target && this.isUpdatePending) return;
      this.#seeking = false;
      if (target) {
        this.following = false;
        scroller.scrollTop = target.offsetTop - ABOVE_TARGET_PX;
        this.#place.hold(target);
      }
    }
    if (this.following) scroller.scrollTop = scroller.scrollHeight;
    else if (!this.#place.restore(scroller, this.#scrollTop) && scroller.scrollTop !== this.#scrollTop) return;
    this.#scrollTop = scroller.scrollTop;
    if (this.following && !this.#seeking) transcript.reading = undefined;
  }

  async #showLatest(): Promise<void> {
    if (this.transcript.hasNewer) await this.transcript.loadLatest();
    this.following = true;
    this.#settle();
  }

  #scrolled(): void {
    const { scroller, transcript } = this;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const moved = scrollTop - this.#scrollTop;
    const below = scrollHeight - scrollTop - clientHeight;
    // The view's own scrolling has been noted already.
    if (!moved) return;
    this.#scrollTop = scrollTop;
    if (below < NEAR_END_PX && !transcript.hasNewer) this.following = true;
    else if (moved < 0) this.following = false;
    this.#markPlace();
    if (this.following || transcript.problem) return;
    if (moved < 0 && scrollTop < NEAR_EDGE_PX) transcript.loadMore();
    if (moved > 0 && below < NEAR_EDGE_PX) transcript.loadNewer();
  }

  #markPlace(): void {
    this.transcript.reading = this.following ? undefined : this.#place.mark(this.scroller)?.dataset.item;
  }

  /** What the reader unfolds should stay where it is, rather than be pushed up by its own height. */
  #clicked(event: Event): void {
    const path = event.composedPath().filter((target) => target instanceof HTMLElement);
    const control = path.find((element) => element.matches('summary, .run'));
    if (!control) return;
    const id = path.find((element) => element.dataset.item)?.dataset.item;
    if (id && control.matches('summary')) this.#opened.add(id);
    if (this.scroller.scrollTop > 0) this.following = false;
    this.#markPlace();
  }

  #showFile(event?: CustomEvent<string>): void {
    const row = (event?.target as Element | undefined)?.closest<HTMLElement>('[data-item]');
    const turnId = this.transcript.items.find(({ id }) => id === row?.dataset.item)?.turn_id;
    this.openFile = event && { chatId: this.transcript.chatId, path: event.detail, turnId };
  }

  #page(direction: 'loadMore' | 'loadNewer'): void {
    this.following = false;
    this.#markPlace();
    this.transcript[direction]();
  }

  static override styles = [
    base,
    itemStyles,
    css`
      :host { position: relative; display: flex; flex: 1; min-height: 0; }
      .in-run { margin-inline-start: 8px; padding-inline-start: 16px; border-inline-start: 2px solid var(--cb-line); }
      .row[aria-current] {
        display: flow-root; margin: 0 -10px; padding: 0 10px; border-radius: 12px;
        box-shadow: 0 0 0 2px var(--cb-accent);
      }
      .scroller { position: relative; flex: 1; overflow: hidden auto; overflow-anchor: none; overscroll-behavior: contain; }
      .column { max-width: var(--cb-column); margin: 0 auto; padding: 12px 20px 8px; font-size: 15px; }
      ::slotted(*) { margin: 10px 0; }
      .earlier { display: flex; margin: 8px auto; font-size: 14px; }
      [role='status'] .spinner { margin: 0 2px; }
      .latest {
        --button-size: 36px;
        position: absolute; bottom: 12px; left: 50%; display: flex; translate: -50%;
        border: 1px solid var(--cb-line); border-radius: 50%; background: var(--cb-surface); box-shadow: 0 2px 8px #0002;
      }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-transcript': TranscriptView;
  }
}
