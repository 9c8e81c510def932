import { mdiArrowUp, mdiStop } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { selectStyles } from '../../components/select.ts';
import { base } from '../../components/styles.ts';
import { createChat, startTurn, stopTurn, updateChat } from '../../data/chats.ts';
import type { Chat, ChatPatch } from '../../data/contract.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { choices } from './choices.ts';

const NEW_CHAT = 'new';
/** Safari ends a composition before it reports the Enter that ended it, and marks that key with this code. */
const IME_KEY_CODE = 229;
/** A text this long fills the field at any width, so it is not measured. */
const FILLS_FIELD = 4000;

const hasTouchKeyboard = () => matchMedia('(pointer: coarse)').matches;

@customElement('cb-composer')
class Composer extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId: string | undefined;
  @property({ attribute: false }) chat: Chat | undefined;
  /** Choices that the Bridge has not confirmed: all of a new chat's, and changes on their way. */
  @state() private unsaved: ChatPatch = {};
  @query('textarea') private field!: HTMLTextAreaElement;
  readonly #sending = new Action(this);
  readonly #stopping = new Action(this);
  readonly #choosing = new Action(this);
  /** Changes go out in order, and a prompt waits for them: it must not run under the mode from before. */
  #saved = Promise.resolve();

  constructor() {
    super();
    watch(this, () => [this.session.models, this.session.capabilities, this.session.feed]);
  }

  get #draftId(): string {
    return this.chatId ?? NEW_CHAT;
  }

  get #canSend(): boolean {
    return this.session.can('chat') && !this.#sending.busy && /\S/.test(this.session.drafts.get(this.#draftId).text);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('chatId')) {
      this.unsaved = {};
      for (const action of [this.#sending, this.#stopping, this.#choosing]) action.problem = undefined;
    } else if (changed.has('chat')) {
      const pending = Object.entries(this.unsaved).filter(
        ([name, value]) => this.chat?.[name as keyof ChatPatch] !== value,
      );
      this.unsaved = Object.fromEntries(pending);
    }
  }

  override updated(changed: PropertyValues<this>): void {
    const { field } = this;
    const isLong = field.value.length > FILLS_FIELD;
    field.style.height = isLong ? '100vh' : 'auto';
    if (!isLong) field.style.height = `${field.scrollHeight}px`;
    if (changed.has('chatId') && !hasTouchKeyboard()) field.focus();
  }

  override render() {
    const { drafts, models } = this.session;
    const { text } = drafts.get(this.#draftId);
    const turnId = this.chat?.active_turn_id;
    return html`${problemCallout(this.#sending.problem ?? this.#stopping.problem ?? this.#choosing.problem)}
      <div class="box">
        <textarea rows="1" aria-label=${t('composer.message')} placeholder=${t('composer.placeholder')}
          .value=${live(text)} @input=${this.#typed} @keydown=${this.#keyPressed}></textarea>
        <div class="bar">
          <div class="choices">
            ${this.chatId && !this.chat ? nothing : choices({ ...this.chat, ...this.unsaved }, models.value ?? [], (patch) => this.#choose(patch))}
          </div>
          ${turnId ? this.#button('stop', mdiStop, !this.#stopping.busy, () => this.#stop(turnId)) : nothing}
          ${turnId && !text ? nothing : this.#button('send', mdiArrowUp, this.#canSend, () => this.#send())}
        </div>
      </div>`;
  }

  #button(name: 'send' | 'stop', iconPath: string, enabled: boolean, act: () => void) {
    const label = t(`composer.${name}`);
    const clicked = () => {
      act();
      // The button is about to vanish or be disabled, which would drop the keyboard's place.
      if (!hasTouchKeyboard()) this.field.focus();
    };
    return html`<button class="icon-button primary ${name}" aria-label=${label} title=${label} ?disabled=${!enabled}
      @click=${clicked}>${icon(iconPath)}</button>`;
  }

  #typed(): void {
    this.session.drafts.write(this.#draftId, this.field.value);
    this.requestUpdate();
  }

  #keyPressed(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    // A phone has no Shift+Enter, so there Enter makes a new line.
    if (hasTouchKeyboard() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#send();
  }

  #choose(patch: ChatPatch): void {
    const { chatId } = this;
    this.unsaved = { ...this.unsaved, ...patch };
    if (!chatId) return;
    this.#saved = this.#saved.then(async () => {
      await this.#choosing.run(() => updateChat(this.session.api, chatId, patch));
      if (this.#choosing.problem) this.unsaved = {};
    });
  }

  #send(): void {
    if (!this.#canSend) return;
    const { api, drafts } = this.session;
    const { chatId } = this;
    const draft = drafts.get(this.#draftId);
    this.#choosing.problem = undefined;
    this.#sending.run(async () => {
      await this.#saved;
      if (this.#choosing.problem) return;
      const id = chatId ?? (await this.#startChat());
      await startTurn(api, id, { text: draft.text, idempotency_key: draft.key });
      drafts.sent(id, draft);
    });
  }

  /** The draft moves into the new chat first, so that a failed prompt is sent again there and not to yet another. */
  async #startChat(): Promise<string> {
    const { id } = await createChat(this.session.api, this.unsaved);
    this.session.drafts.move(NEW_CHAT, id);
    if (this.isConnected && !this.chatId) navigate(paths.chat(id));
    return id;
  }

  #stop(turnId: string): void {
    this.#stopping.run(() => stopTurn(this.session.api, turnId));
  }

  static override styles = [
    base,
    selectStyles,
    css`
      :host { display: flex; flex-direction: column; gap: 8px; min-width: 0; }
      .box { border: 1px solid var(--cb-line); border-radius: 22px; background: var(--cb-surface); box-shadow: 0 2px 14px #0000000f; }
      .box:has(textarea:focus) { border-color: var(--cb-accent); }
      /* Below 16px, iOS zooms in on a focused field. */
      textarea { display: block; width: 100%; max-height: 35vh; padding: 14px 16px 6px; font-size: 16px; resize: none; }
      /* Does the job of dir="auto", which freezes Chromium for seconds on a long paste. */
      textarea { unicode-bidi: plaintext; }
      textarea:focus-visible { outline: none; }
      textarea::placeholder { color: var(--cb-muted); }
      .bar { --button-size: 36px; display: flex; align-items: center; gap: 6px; padding: 2px 8px 8px; }
      .choices { display: flex; flex: 1; min-width: 0; }
      .stop { background: var(--cb-text); color: var(--cb-surface); }
      .send:disabled { background: var(--cb-hover); color: var(--cb-muted); opacity: 1; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-composer': Composer;
  }
}
