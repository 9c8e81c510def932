import { mdiArrowUp, mdiStop } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { selectStyles } from '../../components/select.ts';
import { base } from '../../components/styles.ts';
import { createChat, startTurn, steerTurn, stopTurn, updateChat } from '../../data/chats.ts';
import type { Chat, ChatPatch } from '../../data/contract.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { Attaching } from '../files/attaching.ts';
import { choices } from './choices.ts';
import { meters, queue } from './extras.ts';
import { joinParts, LONG_PASTE, pastedChip, pastedStyles } from './pasted.ts';
import { Suggestions, suggestionStyles } from './suggestions.ts';

const NEW_CHAT = 'new';
/** Safari ends a composition before it reports the Enter that ended it, and marks that key with this code. */
const IME_KEY_CODE = 229;
/** A text this long fills the field at any width, so it is not measured. */
const FILLS_FIELD = 4000;

const pastedId = (draftId: string) => `${draftId}:pasted`;
const hasTouchKeyboard = () => matchMedia('(pointer: coarse)').matches;

@customElement('cb-composer')
class Composer extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId: string | undefined;
  @property({ attribute: false }) chat: Chat | undefined;
  /** Choices that the Bridge has not confirmed: all of a new chat's, and changes on their way. */
  @state() unsaved: ChatPatch = {};
  @query('textarea') private field!: HTMLTextAreaElement;
  readonly #sending = new Action(this);
  readonly #stopping = new Action(this);
  /** Changes go out in order, and a prompt waits for them: it must not run under the mode from before. */
  readonly #choosing = new Action(this);
  readonly #attaching = new Attaching(this);
  readonly #suggestions = new Suggestions(this, () => this.field);

  constructor() {
    super();
    watch(this, () => [this.session.models, this.session.capabilities, this.session.feed]);
  }

  get #draftId(): string {
    return this.chatId ?? NEW_CHAT;
  }

  /** What was typed, and then what was pasted beside the field. */
  get #parts() {
    const { drafts } = this.session;
    return [drafts.get(this.#draftId), drafts.get(pastedId(this.#draftId))] as const;
  }

  get #canSend(): boolean {
    const { allArrived, uploads } = this.#attaching.tray;
    const hasContent = uploads.length > 0 || this.#parts.some(({ text }) => /\S/.test(text));
    return allArrived && hasContent && this.session.can('chat') && !this.#sending.busy;
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('chatId')) {
      this.#suggestions.close();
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
    const { session, chatId } = this;
    const { models } = session;
    const [{ text }, { text: pasted }] = this.#parts;
    const turnId = this.chat?.active_turn_id;
    return html`${problemCallout(this.#sending.problem ?? this.#stopping.problem ?? this.#choosing.problem)}
      ${chatId ? queue(session, chatId, () => this.#focusField()) : nothing}
      <div class="box">
        ${this.#suggestions.render()}
        ${this.#attaching.list()}
        ${pastedChip(pasted, session.hass().locale.language, () => this.#removePasted())}
        <textarea rows="1" aria-label=${t('composer.message')} placeholder=${t(turnId ? 'composer.placeholder_busy' : 'composer.placeholder')}
          aria-autocomplete="list" aria-activedescendant=${this.#suggestions.activeId}
          @blur=${() => this.#suggestions.close()} @click=${() => this.#suggestions.close()} @paste=${this.#pastedText}
          .value=${live(text)} @input=${this.#typed} @keydown=${this.#keyPressed}></textarea>
        <div class="bar">
          ${this.#attaching.button()}
          <div class="choices">
            ${this.chatId && !this.chat ? nothing : choices({ ...this.chat, ...this.unsaved }, models.value ?? [], (patch) => this.#choose(patch))}
          </div>
          ${turnId && (text || pasted) && this.chat?.status !== 'queued' && !this.#attaching.tray.uploads.length ? this.#steerButton(turnId) : nothing}
          ${turnId ? this.#button('stop', mdiStop, !this.#stopping.busy, () => this.#stop(turnId)) : nothing}
          ${turnId && !text && !pasted && !this.#attaching.tray.uploads.length ? nothing : this.#button('send', mdiArrowUp, this.#canSend, () => this.#send())}
        </div>
      </div>
      ${meters(session, chatId)}`;
  }

  #button(name: 'send' | 'stop', iconPath: string, enabled: boolean, act: () => void) {
    const label = t(`composer.${name}`);
    const clicked = () => {
      act();
      this.#focusField();
    };
    return html`<button class="icon-button primary ${name}" aria-label=${label} title=${label} ?disabled=${!enabled}
      @click=${clicked}>${icon(iconPath)}</button>`;
  }

  #steerButton(turnId: string) {
    const steer = () => {
      this.#send(turnId);
      this.#focusField();
    };
    return html`<button class="button steer" title=${t('composer.steer_help')} ?disabled=${!this.#canSend}
      @click=${steer}>${t('composer.steer')}</button>`;
  }

  /** For when a button is about to vanish or be disabled, which would drop the keyboard's place. */
  #focusField(): void {
    if (!hasTouchKeyboard()) this.field.focus();
  }

  #pastedText(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData('text/plain') ?? '';
    if (text.length <= LONG_PASTE) return;
    event.preventDefault();
    this.session.drafts.write(pastedId(this.#draftId), joinParts(this.#parts[1].text, text.replace(/\r\n?/g, '\n')));
    this.requestUpdate();
  }

  #removePasted(): void {
    this.session.drafts.write(pastedId(this.#draftId), '');
    this.requestUpdate();
    this.#focusField();
  }

  #typed(): void {
    this.#suggestions.typed();
    this.session.drafts.write(this.#draftId, this.field.value);
    this.requestUpdate();
  }

  #keyPressed(event: KeyboardEvent): void {
    if (event.keyCode !== IME_KEY_CODE && this.#suggestions.keyPressed(event)) return;
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    // A phone has no Shift+Enter, so there Enter makes a new line.
    if (hasTouchKeyboard() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#send();
  }

  async #choose(patch: ChatPatch): Promise<void> {
    const { chatId } = this;
    this.unsaved = { ...this.unsaved, ...patch };
    if (!chatId) return;
    await this.#choosing.queue(() => updateChat(this.session.api, chatId, patch));
    if (this.#choosing.problem) this.unsaved = {};
  }

  /** With `steered`, the message goes into that running turn instead of the queue. */
  #send(steered?: string): void {
    if (!this.#canSend) return;
    const { api, drafts } = this.session;
    const { chatId } = this;
    const [draft, pasted] = this.#parts;
    const textKey = (draft.text && draft.key) + (pasted.text && pasted.key);
    const message = {
      text: joinParts(draft.text, pasted.text),
      idempotency_key: textKey || (this.#attaching.tray.uploads.at(-1)?.saved.id ?? draft.key),
    };
    this.#suggestions.close();
    this.#choosing.problem = undefined;
    const withFiles = this.#attaching.take();
    this.#sending.run(async () => {
      await this.#choosing.done;
      if (this.#choosing.problem) return;
      const id = chatId ?? (await this.#startChat());
      await (steered
        ? steerTurn(api, steered, message)
        : withFiles(id, (files) => startTurn(api, id, { ...message, ...files })));
      drafts.sent(id, draft);
      drafts.sent(pastedId(id), pasted);
    });
  }

  /** The draft moves into the new chat first, so that a failed prompt is sent again there and not to yet another. */
  async #startChat(): Promise<string> {
    const { id } = await createChat(this.session.api, this.unsaved);
    this.session.drafts.move(NEW_CHAT, id);
    this.session.drafts.move(pastedId(NEW_CHAT), pastedId(id));
    if (this.isConnected && !this.chatId) navigate(paths.chat(id));
    return id;
  }

  #stop(turnId: string): void {
    this.#stopping.run(() => stopTurn(this.session.api, turnId));
  }

  static override styles = [
    base,
    selectStyles,
    suggestionStyles,
    pastedStyles,
    css`
      :host { display: flex; flex-direction: column; gap: 8px; min-width: 0; }
      .box { position: relative; border: 1px solid var(--cb-line); border-radius: 22px; background: var(--cb-surface); box-shadow: 0 2px 14px #0000000f; }
      .box:has(textarea:focus) { border-color: var(--cb-accent); }
      /* Below 16px, iOS zooms in on a focused field. */
      textarea { display: block; width: 100%; max-height: 35vh; padding: 14px 16px 6px; font-size: 16px; resize: none; }
      /* Does the job of dir="auto", which freezes Chromium for seconds on a long paste. */
      textarea { unicode-bidi: plaintext; }
      textarea:focus-visible { outline: none; }
      textarea::placeholder { color: var(--cb-muted); }
      .bar { --button-size: 36px; display: flex; align-items: center; gap: 6px; padding: 2px 8px 8px; }
      .choices { display: flex; flex: 1; min-width: 0; }
      .steer { padding: 0 12px; font-size: 13px; }
      @media (max-width: 600px) { .bar:has(.steer) .select:not(:first-child) { display: none; } }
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
