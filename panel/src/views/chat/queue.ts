import { mdiClockOutline, mdiClose, mdiPencilOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { fetched } from '../../components/fetched.ts';
import { typed } from '../../components/fields.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Api } from '../../data/api.ts';
import type { QueuedMessage } from '../../data/contract.ts';
import { editQueued, fetchQueue, removeQueued, resumeQueue, steerQueued } from '../../data/queue.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const GLIMPSE = 200;

/** `base` is the text that the edit began from. */
type Edit = QueuedMessage & { base: string };

/** The messages that wait behind a chat's running turn. */
@customElement('cb-queue')
class Queue extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId!: string;
  /** It stays on screen when its turn starts meanwhile, so that the typing is not lost. */
  readonly #editing = new Unsaved<Edit>(this, 'page', () => `queue/${this.chatId}`);
  readonly #action = new Action(this);
  readonly #queue = fetched(this, () => fetchQueue(this.session.api, this.chatId), 'queue.changed', 'turn.updated');

  override updated(): void {
    this.hidden = this.renderRoot.childElementCount === 0;
  }

  override render() {
    const editing = this.#editing.value;
    const waiting = this.#queue.value ?? [];
    const gone = editing && !waiting.some(({ id }) => id === editing.id);
    const rows = gone ? [editing, ...waiting] : waiting;
    if (!rows.length) return nothing;
    return html`${problemCallout(this.#action.problem)}
      ${waiting.some(({ held }) => held) ? this.#paused() : nothing}
      <ul aria-label=${t('queue.title')}>
        ${repeat(
          rows,
          ({ id }) => id,
          (row) =>
            row.id === editing?.id
              ? this.#editor(editing, row.text, Boolean(gone && this.#queue.value))
              : this.#row(row),
        )}
      </ul>`;
  }

  #paused() {
    const resume = () =>
      this.#action.run(async () => {
        await resumeQueue(this.session.api, this.chatId);
        if (!this.#editing.value) this.#finish();
      });
    return html`<cb-callout>
      ${t('queue.held')}
      <button slot="action" class="button" ?disabled=${this.#action.busy} @click=${resume}>${t('queue.resume')}</button>
    </cb-callout>`;
  }

  #row(message: QueuedMessage) {
    const { id, text, can_steer } = message;
    const button = (label: string, path: string, act: () => void, blocked = false) =>
      html`<button class="icon-button" aria-label=${label} title=${label} ?disabled=${blocked || this.#action.busy} @click=${act}>${icon(path)}</button>`;
    const steer = html`<button class="button" title=${t('composer.steer_help')} ?disabled=${this.#action.busy}
      @click=${() => this.#change((api) => steerQueued(api, id))}>${t('composer.steer')}</button>`;
    return html`<li>
      ${icon(mdiClockOutline)}<span class="truncate">${text.slice(0, GLIMPSE) || t('files.attachments')}</span>
      ${can_steer ? steer : nothing}
      ${button(t('queue.edit'), mdiPencilOutline, () => this.#edit(message), Boolean(this.#editing.value))}
      ${button(t('queue.remove'), mdiClose, () => this.#change((api) => removeQueued(api, id)))}
    </li>`;
  }

  #editor(message: Edit, stored: string, gone: boolean) {
    const { id, text, base } = message;
    const changed = stored !== base && stored !== text;
    const save = () => this.#change((api) => editQueued(api, id, { text, base_text: stored }), { endsEdit: true });
    const keyPressed = ({ key, isComposing }: KeyboardEvent) => key === 'Escape' && !isComposing && this.#finish();
    return html`<li class="editor" @keydown=${keyPressed}>
      <textarea rows="3" aria-label=${t('queue.field')} .value=${text} @input=${typed((text) => this.#editing.keep({ ...message, text }))}></textarea>
      ${gone ? html`<p role="alert">${t('queue.gone')}</p>` : nothing}
      ${changed ? html`<p class="changed" role="alert">${t('common.changed')} ${stored}</p>` : nothing}
      <button class="button" @click=${this.#finish}>${t('common.cancel')}</button>
      <button class="button primary" ?disabled=${gone || this.#action.busy} @click=${save}>${t(changed ? 'common.overwrite' : 'queue.save')}</button>
    </li>`;
  }

  async #edit(message: QueuedMessage): Promise<void> {
    this.#editing.keep({ ...message, base: message.text });
    await this.updateComplete;
    this.renderRoot.querySelector('textarea')?.focus();
  }

  #change(send: (api: Api) => Promise<unknown>, { endsEdit = false } = {}): void {
    this.#action.run(async () => {
      await send(this.session.api);
      if (endsEdit || !this.#editing.value) this.#finish();
    });
  }

  #finish(): void {
    this.#editing.drop();
    // The control in use is about to vanish, so the composer takes the focus if nothing else has.
    if (this.matches(':focus-within')) this.dispatchEvent(new Event('done'));
  }

  static override styles = [
    base,
    css`
      :host(:not([hidden])) { display: grid; gap: 8px; }
      ul {
        --icon-size: 18px; --button-size: 34px;
        max-height: 30vh; margin: 0; padding: 2px 6px; overflow-y: auto;
        border: 1px solid var(--cb-line); border-radius: 18px; list-style: none;
      }
      li { display: flex; align-items: center; gap: 2px; padding: 2px 0; }
      li + li { border-top: 1px solid var(--cb-line); }
      li > .icon { margin-inline: 6px; color: var(--cb-muted); }
      .truncate, p { flex: 1; }
      .changed { flex-basis: 100%; padding: 0 10px; white-space: pre-wrap; overflow-wrap: anywhere; }
      .button { min-height: 30px; padding: 0 12px; font-size: 13px; }
      .editor { flex-wrap: wrap; justify-content: end; gap: 6px; padding: 6px 0; }
      textarea { width: 100%; padding: 8px 10px; border-radius: 12px; background: var(--cb-tint); font-size: 16px; resize: none; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-queue': Queue;
  }
}
