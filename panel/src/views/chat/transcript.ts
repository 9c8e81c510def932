import { mdiArrowDown } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { iconButton, spinner } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import type { Api } from '../../data/api.ts';
import type { Chat, Item } from '../../data/contract.ts';
import type { Transcript } from '../../data/transcript.ts';
import { t } from '../../strings/index.ts';
import { itemStyles, renderItem } from './items.ts';

const NEAR_END_PX = 32;

@customElement('cb-transcript')
class TranscriptView extends LitElement {
  @property({ attribute: false }) api!: Api;
  @property({ attribute: false }) transcript!: Transcript;
  @property({ attribute: false }) status: Chat['status'] | undefined;
  /** Whether new text keeps the end in view. Scrolling up stops it, and reaching the end starts it again. */
  @state() private following = true;
  @query('.scroller') private scroller!: HTMLElement;
  @query('.column') private column!: HTMLElement;
  #scrollTop = 0;
  #lastPromptId: string | undefined;

  readonly #resizes = new ResizeObserver(() => {
    if (this.following) this.#follow();
  });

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
  override willUpdate(): void {
    const promptId = this.transcript.items.findLast(({ kind }) => kind === 'user')?.id;
    const isNewest = promptId === this.transcript.items.at(-1)?.id;
    if (promptId !== this.#lastPromptId && (this.#lastPromptId || isNewest)) this.following = true;
    this.#lastPromptId = promptId;
  }

  override firstUpdated(): void {
    this.#resizes.observe(this.scroller);
    this.#resizes.observe(this.column);
  }

  override render() {
    const { transcript, status = 'idle' } = this;
    const { items, loaded, problem, hasMore } = transcript;
    const row = (item: Item, index: number) => {
      const next = items[index + 1];
      const endsTurn = next ? next.turn_id !== item.turn_id : status === 'idle';
      const endsChat = endsTurn && !next;
      return guard([item, endsTurn, endsChat], () => renderItem(item, { api: this.api, endsTurn, endsChat }));
    };
    return html`<div class="scroller" role="region" aria-label=${t('chat.transcript')} tabindex="0" @scroll=${this.#scrolled}>
        <div class="column">
          ${hasMore ? html`<button class="button earlier" @click=${this.#showEarlier}>${t('chat.earlier')}</button>` : nothing}
          <div role="log" aria-busy=${!loaded || status === 'running'} @click=${this.#clicked}>
            ${repeat(items, (item) => item.id, row)}
          </div>
          ${problemCallout(problem, () => transcript.load())}
          <slot></slot>
          <div class="step" role="status">
            ${status === 'idle' ? nothing : html`${status === 'waiting' ? nothing : spinner} ${t(`chat.status.${status}`)}`}
            ${status === 'idle' && !loaded && !problem ? t('common.loading') : nothing}
          </div>
        </div>
      </div>
      ${this.following ? nothing : html`<div class="latest">${iconButton(mdiArrowDown, t('chat.latest'), () => this.#follow())}</div>`}`;
  }

  #follow(): void {
    this.following = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
    this.#scrollTop = this.scroller.scrollTop;
  }

  #scrolled(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) this.following = true;
    else if (scrollTop < this.#scrollTop) this.following = false;
    this.#scrollTop = scrollTop;
  }

  /** What the reader unfolds should stay where it is, rather than be pushed up by its own height. */
  #clicked(event: Event): void {
    const unfolds = event.composedPath().some((target) => target instanceof HTMLElement && target.matches('summary'));
    if (unfolds && this.scroller.scrollTop > 0) this.following = false;
  }

  async #showEarlier(): Promise<void> {
    this.following = false;
    await this.transcript.loadMore();
    const fromEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
    await this.updateComplete;
    // By the next frame the new items have drawn their own contents.
    await new Promise(requestAnimationFrame);
    this.scroller.scrollTop = this.scroller.scrollHeight - fromEnd;
  }

  static override styles = [
    base,
    itemStyles,
    css`
      :host { position: relative; display: flex; flex: 1; min-height: 0; }
      .scroller { flex: 1; overflow: hidden auto; overscroll-behavior: contain; }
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
