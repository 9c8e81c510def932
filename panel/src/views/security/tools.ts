import { html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { cardStyles, pageStyles } from '../../components/page.ts';
import '../../components/policy-editor.ts';
import { base } from '../../components/styles.ts';
import { fetchChat, updateChat } from '../../data/chats.ts';
import type { ToolPolicy } from '../../data/contract.ts';
import { fetchProjects } from '../../data/organise.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { settingsFor } from './settings.ts';

@customElement('cb-home-tools')
class HomeTools extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #settings = settingsFor(this);

  override render() {
    const save = (tool_policy: ToolPolicy) => this.#settings.change({ tool_policy });
    return html`<section class="card">
      <div><h2>${t('policy.title')}</h2><p class="muted">${t('policy.help')}</p></div>
      ${whenLoaded(
        this.#settings,
        ({ tool_policy }) =>
          html`<cb-policy-editor .session=${this.session} .policy=${tool_policy} .save=${save}></cb-policy-editor>`,
      )}
    </section>`;
  }

  static override styles = [base, cardStyles];
}

@customElement('cb-chat-tools')
class ChatTools extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  readonly #settings = settingsFor(this);
  readonly #chat = fetched(this, () => fetchChat(this.session.api, this.chatId), 'chat.updated');
  readonly #projects = fetched(this, () => fetchProjects(this.session.api), 'project.updated');

  override render() {
    const { session, chatId } = this;
    const save = async (tool_policy: ToolPolicy) =>
      this.#chat.set(await updateChat(session.api, chatId, { tool_policy }));
    return html`<div class="page"><section class="card">
      <p class="muted">${t('policy.chat_help')}</p>
      ${whenLoaded(this.#chat, (chat) => {
        const project = this.#projects.value?.items.find(({ id }) => id === chat.project_id);
        const within = [this.#settings.value?.tool_policy, project?.tool_policy].flatMap((policy) => policy ?? []);
        return html`<cb-policy-editor .session=${session} .policy=${chat.tool_policy} .within=${within} .save=${save}></cb-policy-editor>`;
      })}
      <div class="actions"><a class="button" href=${paths.chat(chatId)}>${t('policy.back')}</a></div>
    </section></div>`;
  }

  static override styles = [base, pageStyles];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-home-tools': HomeTools;
    'cb-chat-tools': ChatTools;
  }
}
