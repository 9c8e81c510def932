import {
  mdiArchiveOutline,
  mdiDeleteOutline,
  mdiDotsVertical,
  mdiDownloadOutline,
  mdiFolderMoveOutline,
  mdiPencilOutline,
  mdiPinOutline,
  mdiServerSecurity,
  mdiSourceFork,
  mdiTuneVariant,
} from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { fire, watch } from '../../components/element.ts';
import { icon } from '../../components/icon.ts';
import { base } from '../../components/styles.ts';
import { problemOf } from '../../data/api.ts';
import { updateChat } from '../../data/chats.ts';
import type { Chat, ChatPatch } from '../../data/contract.ts';
import { hostSelectionOf } from '../../data/host.ts';
import { deleteChat, exportChat, forkChat } from '../../data/organise.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { turnOnHost } from '../host/choose.ts';
import { helpText, nameField, openForm } from './form-dialog.ts';
import { strandedSchedules } from './stranded-schedules.ts';

@customElement('cb-chat-menu')
class ChatMenu extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  @query('[popover]') private menu!: HTMLElement;

  constructor() {
    super();
    watch(this, () => [this.session.chats, this.session.projects, this.session.host, this.session.capabilities]);
  }

  /** The button that stood in while this code loaded gives way. */
  override firstUpdated(): void {
    this.querySelector('button')?.remove();
  }

  override render() {
    const chat = this.session.chats.known(this.chatId);
    if (!chat) return nothing;
    const { id, pinned, archived } = chat;
    const label = t('organise.menu');
    const canMove = this.session.projects.items.length > 0;
    const offersHost = this.session.can('host') && !hostSelectionOf(this.session, id);
    return html`${archived ? html`<a class="state" href=${paths.archive}>${t('organise.archived')}</a>` : nothing}
      <button class="icon-button" popovertarget="menu" aria-label=${label} title=${label} @click=${this.#place}>${icon(mdiDotsVertical)}</button>
      <div id="menu" popover>
        ${this.#entry(mdiPencilOutline, t('organise.rename'), () => this.#rename(chat))}
        ${this.#entry(mdiPinOutline, t(pinned ? 'organise.unpin' : 'organise.pin'), () => this.#toggle('pinned', !pinned))}
        ${canMove ? this.#entry(mdiFolderMoveOutline, t('organise.move'), () => this.#move(chat)) : nothing}
        ${this.#entry(mdiSourceFork, t('organise.fork'), () => this.#fork(chat))}
        ${this.#entry(mdiDownloadOutline, t('organise.export'), () => exportChat(this.session.hass(), id))}
        <a href=${paths.chatTools(id)}>${icon(mdiTuneVariant)} ${t('policy.chat_title')}</a>
        ${offersHost ? this.#entry(mdiServerSecurity, t('host.turn_on'), () => turnOnHost(this, id)) : nothing}
        <hr>
        ${this.#entry(mdiArchiveOutline, t(archived ? 'organise.unarchive' : 'organise.archive'), () => this.#toggle('archived', !archived))}
        ${this.#entry(mdiDeleteOutline, t('organise.delete'), () => this.#delete(chat))}
      </div>`;
  }

  async open(): Promise<void> {
    await this.updateComplete;
    const button = this.renderRoot.querySelector('button');
    button?.focus();
    if (!this.menu.matches(':popover-open')) button?.click();
  }

  #place(event: Event): void {
    const { bottom, right } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    this.menu.style.inset = `${bottom}px auto auto max(8px, ${right}px - var(--width))`;
  }

  #entry(iconPath: string, label: string, act: () => unknown) {
    const clicked = async () => {
      this.menu.hidePopover();
      try {
        await act();
      } catch (error) {
        openForm(this, { heading: t('organise.failed'), body: problemCallout(problemOf(error)) });
      }
    };
    return html`<button @click=${clicked}>${icon(iconPath)} ${label}</button>`;
  }

  #update(patch: ChatPatch): Promise<Chat> {
    return updateChat(this.session.api, this.chatId, patch);
  }

  /** Says what it did, since a phone has the list of chats out of sight. */
  async #toggle(mark: 'pinned' | 'archived', on: boolean): Promise<void> {
    await this.#update({ [mark]: on });
    fire(this, 'hass-notification', { message: t(`organise.done.${mark}_${on ? 'on' : 'off'}`) });
  }

  #rename({ title }: Chat): void {
    const action = { label: t('organise.save'), run: (title: string) => this.#update({ title }) };
    openForm(this, { heading: t('organise.rename'), body: nameField(title), action });
  }

  #move({ project_id }: Chat): void {
    const places = [{ id: '', name: t('organise.no_project') }, ...this.session.projects.items];
    const body = html`${helpText(t('organise.move_help'))}
      <fieldset aria-label=${t('project.all')}>
        ${places.map(
          ({ id, name }) => html`<label class="row option">
            <input type="radio" name="value" value=${id} ?checked=${id === (project_id ?? '')}><span dir="auto">${name}</span>
          </label>`,
        )}
      </fieldset>`;
    const run = (id: string) => this.#update({ project_id: id || null });
    openForm(this, { heading: t('organise.move'), body, action: { label: t('organise.move_action'), run } });
  }

  #fork({ id }: Chat): void {
    const run = async () => navigate(paths.chat((await forkChat(this.session.api, id)).id));
    const action = { label: t('organise.fork_action'), run };
    openForm(this, { heading: t('organise.fork'), body: helpText(t('organise.fork_help')), action });
  }

  async #delete({ id, title, project_id }: Chat): Promise<void> {
    const run = async () => {
      await deleteChat(this.session.api, id);
      if (this.isConnected) navigate(project_id ? paths.project(project_id) : paths.newChat, { replace: true });
    };
    const help = helpText(t(project_id ? 'organise.delete_shared' : 'organise.delete_own'));
    const warning = await strandedSchedules(this.session.api, 'chat', id);
    const body = html`<p dir="auto">${title || t('chat.untitled')}</p>${help}${warning}`;
    openForm(this, { heading: t('organise.delete_title'), body, action: { label: t('organise.delete'), run } });
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: none; align-items: center; }
      .state { padding: 3px 10px; border-radius: 12px; background: var(--cb-hover); color: inherit; font-size: 12px; text-decoration: none; }
      [popover] {
        --width: 240px; --icon-size: 20px;
        width: var(--width); max-height: 80vh; margin: 0; padding: 6px; border: 1px solid var(--cb-line); border-radius: 14px;
        background: var(--cb-surface); color: var(--cb-text); box-shadow: 0 6px 24px #0003;
      }
      [popover] :is(a, button) {
        display: flex; align-items: center; gap: 12px; width: 100%; min-height: 40px; padding: 0 12px; border-radius: 8px;
        color: inherit; text-align: start; text-decoration: none;
      }
      [popover] :is(a, button):hover { background: var(--cb-hover); }
      hr { margin: 6px 0; border: 0; border-top: 1px solid var(--cb-line); }
      @media (max-width: 600px) { .state { display: none; } }
      @media (pointer: coarse) { [popover] :is(a, button) { min-height: 44px; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-chat-menu': ChatMenu;
  }
}
