import {
  mdiCheck,
  mdiClose,
  mdiDeleteOutline,
  mdiDownload,
  mdiFileOutline,
  mdiFileQuestionOutline,
  mdiFolderOutline,
  mdiFolderUploadOutline,
  mdiLinkVariant,
  mdiPencilOutline,
  mdiUpload,
} from '@mdi/js';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { typed } from '../../components/fields.ts';
import { icon, iconButton } from '../../components/icon.ts';
import { lazy } from '../../components/lazy.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import { whileShown } from '../../components/while-shown.ts';
import { problemOf } from '../../data/api.ts';
import type { FileEntry, Page } from '../../data/contract.ts';
import { deleteFile, downloadFile, downloadFolder, listFolder, moveFile } from '../../data/files.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { trayOf } from '../../data/upload-tray.ts';
import { t } from '../../strings/index.ts';
import './attachments.ts';
import type { PaneView } from './beside.ts';
import { filesIn, subfolderOf } from './folders.ts';
import { acceptFiles, pickerButton } from './intake.ts';
import { folderOf, nameOf } from './path-parts.ts';
import { formatSize } from './size.ts';

const MAX_FILES_AT_ONCE = 500;
const LIST_AGAIN_MS = 3000;
const ICONS = { file: mdiFileOutline, folder: mdiFolderOutline, link: mdiLinkVariant, other: mdiFileQuestionOutline };

const preview = lazy(
  () => import('../preview/preview.ts'),
  (session: Session, chatId: string, path: string) =>
    html`<cb-preview .session=${session} .chatId=${chatId} .path=${path}></cb-preview>`,
);

@customElement('cb-file-browser')
class FileBrowser extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId!: string;
  @property({ attribute: false }) view!: PaneView;
  @state() private folder = '';
  @state() private file: string | undefined;
  @state() private notice = '';
  #pages = 1;
  readonly #renaming = new Unsaved<{ path: string; name: string }>(this, 'page', () => `rename/${this.chatId}`);
  readonly #action = new Action(this);
  readonly #listing = fetched(
    this,
    () => listFolder(this.session.api, this.chatId, this.folder, this.#pages),
    'turn.updated',
  );

  constructor() {
    super();
    acceptFiles(this, (files, entries) => this.#uploadAll(files, entries));
    whileShown(this, LIST_AGAIN_MS, () => this.file || this.#listing.isLoading || this.#listing.load());
  }

  get #tray() {
    return trayOf(this.session, `${this.chatId}:files`);
  }

  override willUpdate(changed: PropertyValues<this>): void {
    if (!changed.has('view')) return;
    // A reload came between its last piece and its saving.
    for (const upload of this.#tray.uploads) if (!upload.file) upload.fail('files.pick_again');
    this.file = this.view.file;
    this.folder = folderOf(this.file ?? '');
    if (this.hasUpdated) this.#listing.load();
  }

  override render() {
    const { session, chatId, file } = this;
    return html`<div class="bar">
        ${this.#trail()}
        ${
          file
            ? nothing
            : html`${pickerButton(mdiUpload, t('files.upload'), (files) => this.#uploadAll(files))}
              ${pickerButton(mdiFolderUploadOutline, t('files.upload_folder'), (files) => this.#uploadAll(files), { folder: true })}
              ${iconButton(mdiDownload, t('files.zip'), () => this.#download(this.folder, 'folder'))}`
        }
      </div>
      <cb-attachments .tray=${this.#tray} .retry=${(again: File) => this.#upload(again)} label=${t('files.uploads')}></cb-attachments>
      ${problemCallout(this.#action.problem)}
      ${this.notice ? html`<cb-callout role="status">${this.notice}</cb-callout>` : nothing}
      <div class="content">${file ? preview(session, chatId, file) : whenLoaded(this.#listing, (page) => this.#entries(page))}</div>`;
  }

  #trail() {
    const names = (this.file ?? this.folder).split('/').filter(Boolean);
    const steps = [t('files.top'), ...names].map((name, depth) =>
      depth === names.length
        ? html`<span class="truncate" dir="auto" tabindex="-1" aria-current="location">${name}</span>`
        : html`<button class="truncate" dir="auto" @click=${() => this.#go(names.slice(0, depth).join('/'))}>${name}</button>
          <span aria-hidden="true">/</span>`,
    );
    return html`<nav aria-label=${t('files.place')}>${steps}</nav>`;
  }

  #entries({ items, next_cursor }: Page<FileEntry>) {
    if (items.length === 0) return html`<p class="hero muted">${t('files.empty')}</p>`;
    const more = () => {
      this.#pages++;
      this.#listing.load();
    };
    const row = (entry: FileEntry) =>
      html`<li>${entry.path === this.#renaming.value?.path ? this.#renamer(entry) : this.#entry(entry)}</li>`;
    return html`<ul>${repeat(items, ({ path, type }, at) => (type === 'other' ? at : path), row)}</ul>
      ${next_cursor ? html`<button class="button" @click=${more}>${t('files.more')}</button>` : nothing}`;
  }

  #entry(entry: FileEntry) {
    const { name, path, type } = entry;
    const opens = type === 'file' || type === 'folder';
    const open = () => (type === 'folder' ? this.#go(path) : this.#go(this.folder, path));
    const label = html`${icon(ICONS[type])}
      <span><span class="truncate" dir="auto">${name}</span><small class="truncate muted">${this.#details(entry)}</small></span>`;
    return html`${opens ? html`<button class="entry" title=${name} @click=${open}>${label}</button>` : html`<div class="entry">${label}</div>`}
      ${opens ? iconButton(mdiDownload, t('files.download', { name }), () => this.#download(path, type)) : nothing}
      ${iconButton(mdiPencilOutline, t('files.rename', { name }), () => this.#startRenaming(path))}
      ${iconButton(mdiDeleteOutline, t('files.delete', { name }), () => this.#delete(entry))}`;
  }

  #details({ type, size, modified_at }: FileEntry): string {
    if (type === 'link' || type === 'other') return t(`files.type.${type}`);
    const hass = this.session.hass();
    const parts = [
      type === 'file' && formatSize(size, hass.locale.language),
      modified_at && formatDateTime(modified_at, hass),
    ];
    return parts.filter(Boolean).join(' · ');
  }

  #renamer({ name, path }: FileEntry) {
    const stop = () => {
      this.#renaming.drop();
      this.#keepFocus();
    };
    const submit = (event: SubmitEvent) => {
      event.preventDefault();
      const wanted = this.#renaming.value?.name.trim() ?? name;
      this.notice = wanted.includes('/') ? t('files.no_slash') : '';
      if (this.notice) return;
      this.#action.run(async () => {
        if (wanted !== name)
          await moveFile(this.session.api, this.chatId, path, path.slice(0, -nameOf(path).length) + wanted);
        await this.#listing.load();
        stop();
      });
    };
    const keyPressed = (event: KeyboardEvent) => {
      if (event.key !== 'Escape') return;
      // It would close the whole pane.
      event.preventDefault();
      stop();
    };
    return html`<form @submit=${submit} @keydown=${keyPressed}>
      <input required aria-label=${t('files.new_name')} .value=${this.#renaming.value?.name ?? name} @input=${typed((name) => this.#renaming.keep({ path, name }))} />
      <button class="icon-button" aria-label=${t('files.save')} title=${t('files.save')}>${icon(mdiCheck)}</button>
      ${iconButton(mdiClose, t('common.cancel'), stop)}
    </form>`;
  }

  async #startRenaming(path: string): Promise<void> {
    this.#renaming.keep({ path, name: nameOf(path) });
    await this.updateComplete;
    const field = this.renderRoot.querySelector<HTMLInputElement>('form input');
    field?.focus();
    field?.setSelectionRange(0, field.value.replace(/(?<=.)\.[^.]*$/, '').length);
  }

  #go(folder: string, file?: string): void {
    if (folder !== this.folder) {
      this.#pages = 1;
      this.#listing.set(undefined);
    }
    Object.assign(this, { folder, file, notice: '' });
    this.#action.problem = undefined;
    this.#listing.load();
    this.#keepFocus();
  }

  /** The control that was used is about to vanish, which would drop the keyboard's place. */
  async #keepFocus(): Promise<void> {
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>('[aria-current]')?.focus();
  }

  #download(path: string, type: FileEntry['type']): void {
    const { session, chatId } = this;
    this.#action.queue(() =>
      type === 'folder' ? downloadFolder(session.hass(), chatId, path) : downloadFile(session.hass(), { chatId, path }),
    );
  }

  async #delete({ name, path, type }: FileEntry): Promise<void> {
    const text = t(type === 'folder' ? 'files.delete_folder' : 'files.delete_file');
    if (
      !(await confirm(this, { heading: t('files.delete_heading', { name }), text, action: t('files.delete_action') }))
    )
      return;
    await this.#action.queue(() => deleteFile(this.session.api, this.chatId, path));
    await this.#listing.load();
    this.#keepFocus();
  }

  async #uploadAll(given: File[], entries: FileSystemEntry[] = []): Promise<void> {
    const { folder } = this;
    const hasFolder = entries.some(({ isDirectory }) => isDirectory);
    const files = hasFolder ? await filesIn(entries, MAX_FILES_AT_ONCE).catch(() => []) : given;
    this.notice = '';
    if (files.length === 0) this.notice = t('files.nothing_found');
    else if (files.length > MAX_FILES_AT_ONCE) this.notice = t('files.too_many_at_once', { count: MAX_FILES_AT_ONCE });
    else for (const file of files) this.#upload(file, folder);
  }

  async #upload(file: File, folder = this.folder): Promise<void> {
    const { chatId } = this;
    const subfolder = subfolderOf(file).normalize();
    const tray = this.#tray;
    const upload = await tray.add(file, chatId, subfolder);
    if (!upload.saved.whole || !tray.uploads.includes(upload)) return;
    try {
      const path = await upload.place(chatId, [folder, subfolder].filter(Boolean).join('/'));
      if (nameOf(path) !== file.name.normalize()) this.notice = t('files.saved_as', { name: file.name, path });
      tray.remove(upload);
      this.#listing.load();
    } catch (error) {
      upload.problem = problemOf(error);
      upload.saved.whole = false;
      tray.set(tray.uploads);
    }
  }

  static override styles = [
    base,
    css`
      :host { display: flex; flex: 1; flex-direction: column; min-height: 0; }
      .bar { display: flex; flex: none; align-items: center; min-height: 48px; padding: 4px 8px; }
      nav { display: flex; flex: 1; align-items: center; min-width: 0; padding-inline-start: 8px; }
      nav .truncate { padding: 8px; border-radius: 8px; }
      nav button { color: var(--cb-link); }
      nav [aria-current] { font-weight: 500; }
      cb-callout { margin: 4px 12px; }
      .content { display: flex; flex: 1; flex-direction: column; min-height: 0; padding: 0 8px 8px; overflow-y: auto; }
      .content > .muted:not(.hero) { padding: 8px 16px; }
      ul { margin: 0; padding: 0; }
      li, form { --button-size: 36px; display: flex; align-items: center; min-width: 0; min-height: 52px; border-radius: 12px; }
      li:hover { background: var(--cb-tint); }
      li > .icon-button { color: var(--cb-muted); }
      @media (hover: hover) { li:not(:hover, :focus-within) > .icon-button { opacity: 0; } }
      .entry { display: flex; flex: 1; align-items: center; gap: 12px; min-width: 0; padding: 6px 4px 6px 14px; border-radius: inherit; text-align: start; }
      .entry > span { display: grid; line-height: 1.35; }
      .entry > .icon { color: var(--cb-muted); }
      small { font-size: 12px; }
      form { flex: 1; padding-inline-start: 8px; }
      form input { flex: 1; min-width: 0; padding: 8px; border: 1px solid var(--cb-line); border-radius: 8px; background: none; color: inherit; font: inherit; font-size: 16px; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-file-browser': FileBrowser;
  }
}
