import { mdiConsoleLine } from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { problemCallout } from '../../components/callout.ts';
import { watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { needsSignIn } from '../../data/account.ts';
import { OpenChat } from '../../data/open-chat.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { chatChanges, findings } from '../home/parts.ts';
import { hostBanner } from '../host/parts.ts';
import { cardFor, eachEntry } from '../inbox/cards.ts';
import './composer.ts';
import { carryOut } from './extras.ts';
import { warning } from './items.ts';
import './transcript.ts';

/** One chat, or without `chatId` the start of a new one. */
@customElement('cb-chat')
class ChatScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId: string | undefined;
  @property({ attribute: false }) itemId: string | undefined;
  @state() private open: OpenChat | undefined;

  constructor() {
    super();
    watch(this, () => [
      this.open?.chat,
      this.session.account,
      this.session.capabilities,
      this.session.health,
      this.session.host,
      this.session.inbox,
    ]);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated) this.#openChat();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.open?.close();
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('chatId') || changed.has('itemId')) this.#openChat();
  }

  #openChat(): void {
    this.open?.close();
    this.open = this.chatId ? new OpenChat(this.session, this.chatId, this.itemId) : undefined;
  }

  override render() {
    const { open, session } = this;
    if (open?.chat.problem && !open.chat.value) {
      return html`<div class="hero">${problemCallout(open.chat.problem, () => open.load())}</div>`;
    }
    return html`${open ? this.#transcript(open) : this.#greeting()}
      <div class="dock">
        ${open?.chat.value?.flagged ? warning(session.api, 'flagged', open.chat.value.id, t('flagged.help')) : nothing}
        ${hostBanner(session, this.chatId)}
        ${this.#obstacle()}
        ${open?.chat.value?.mode === 'plan' && open.chat.value.status === 'idle' ? carryOut(session, open) : nothing}
        <cb-composer .session=${session} .chatId=${this.chatId} .chat=${open?.chat.value}></cb-composer>
      </div>`;
  }

  #transcript({ transcript, chat }: OpenChat) {
    const { session } = this;
    const { inbox } = session;
    const waiting = inbox.value?.filter(({ chat_id }) => chat_id === this.chatId) ?? [];
    return keyed(
      transcript,
      html`<cb-transcript .session=${session} .workspace=${chat.value?.workspace} .transcript=${transcript} .status=${chat.value?.status}>
        ${chatChanges(session, transcript)}
        ${eachEntry(waiting, (entry) => cardFor(session, entry))}
        ${chat.value?.status === 'waiting' ? problemCallout(inbox.problem, () => inbox.load()) : nothing}
      </cb-transcript>`,
    );
  }

  #greeting() {
    return html`<div class="hero">
      <div class="mark">${icon(mdiConsoleLine)}</div>
      <h2>${t('chat.greeting')}</h2>
      <p class="muted">${t('chat.greeting_help')}</p>
      ${findings(this.session, () => this.renderRoot.querySelector('cb-composer')?.unsaved ?? {})}
    </div>`;
  }

  /** Why nothing can be sent. Bad health is not repeated here: the shell's banner has it. */
  #obstacle() {
    const { account, capabilities, health } = this.session;
    if (needsSignIn(account.value)) {
      return html`<cb-callout>
        ${t('chat.signed_out')} <a slot="action" class="button" href=${paths.account}>${t('account.sign_in')}</a>
      </cb-callout>`;
    }
    const reason = health.value?.status === 'ready' && capabilities.value?.chat.reason;
    return reason ? html`<cb-callout level="warning">${reason}</cb-callout>` : nothing;
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .hero { width: 100%; min-height: 0; overflow: hidden auto; }
      .dock { display: grid; gap: 8px; width: min(100%, var(--cb-column) + 24px); margin: 0 auto; padding: 0 12px 16px; }
      @media (max-width: 600px) { .dock { padding: 0 8px 8px; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-chat': ChatScreen;
  }
}
