import { mdiDeleteOutline, mdiPencilOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { confirm } from '../../components/confirm.ts';
import { Action } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { typed } from '../../components/fields.ts';
import { iconButton } from '../../components/icon.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Note } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { addNote, deleteNote, editNote, fetchNotes } from '../../data/notes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const NEW = 'new';

/** What Codex remembers about the home. */
@customElement('cb-notes')
class NotesScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  /** The text of each note that is being edited, by its id. */
  readonly #texts = new Unsaved<Record<string, string | undefined>>(this, 'browser', () => 'notes');
  /** What each of those notes said when its edit began. */
  readonly #bases = new Unsaved<Record<string, string | undefined>>(this, 'browser', () => 'notes/bases');
  /** The note beside which a failure shows. */
  #submitted = NEW;
  readonly #notes = fetched(this, () => fetchNotes(this.session.api), 'notes.changed');
  readonly #saving = new Action(this);

  override render() {
    return html`<div class="page"><section class="card">
      <p class="muted">${t('notes.help')}</p>
      ${this.#form(NEW)}
      ${whenLoaded(this.#notes, (all) => this.#list(all))}
    </section></div>`;
  }

  /** A note that is deleted elsewhere stays on screen while it is being edited. */
  #list(all: Note[]) {
    const notes = new Map(all.map((note) => [note.id, note]));
    const edited = Object.keys(this.#texts.value ?? {}).filter((id) => id !== NEW && this.#isEdited(id));
    const ids = [...new Set([...notes.keys(), ...edited])];
    const row = (id: string) => {
      const note = notes.get(id);
      return note && !this.#isEdited(id) ? this.#row(note) : html`<li id=${id}>${this.#form(id, note)}</li>`;
    };
    return html`<ul class="rows">
      ${ids.length ? repeat(ids, (id) => id, row) : html`<li class="muted">${t('notes.empty')}</li>`}
    </ul>`;
  }

  #isEdited(id: string): boolean {
    return this.#texts.value?.[id] !== undefined;
  }

  #row(note: Note) {
    return html`<li class="row note">
      <div class="grow"><p dir="auto">${revealed(note.text)}</p><small>${t(`notes.by_${note.author}`)} · ${formatDateTime(note.updated_at, this.session.hass())}</small></div>
      ${iconButton(mdiPencilOutline, t('notes.edit'), () => this.#edit(note))}
      ${iconButton(mdiDeleteOutline, t('notes.delete'), () => this.#delete(note))}
    </li>`;
  }

  #form(id: string, note?: Note) {
    const { busy, problem } = this.#saving;
    const text = this.#texts.value?.[id] ?? '';
    const isNew = id === NEW;
    const deleted = !isNew && !note;
    const changed = note && ![this.#bases.value?.[id], text.trim()].includes(note.text);
    const explained = (changed && problem?.code === 'stale') || (deleted && problem?.code === 'not_found');
    const label =
      (isNew && t('notes.add')) || (deleted && t('notes.save_new')) || t(changed ? 'common.overwrite' : 'notes.save');
    return html`<form @submit=${(event: Event) => this.#submit(event, id, note)}>
      <textarea class="field" rows="2" required aria-label=${t(isNew ? 'notes.new' : 'notes.text')}
        placeholder=${t('notes.example')} .value=${live(text)} @input=${typed((text) => this.#keep(id, text))}></textarea>
      ${changed ? html`<cb-callout level="warning" role="alert">${t('common.changed')}<p class="theirs" dir="auto">${revealed(note.text)}</p></cb-callout>` : nothing}
      ${deleted ? html`<cb-callout level="warning" role="alert">${t('notes.deleted')}</cb-callout>` : nothing}
      ${id === this.#submitted && !explained ? problemCallout(problem) : nothing}
      <div class="actions">
        ${isNew ? nothing : html`<button type="button" class="button" @click=${() => this.#keep(id, undefined)}>${t('common.cancel')}</button>`}
        <button class="button primary" ?disabled=${busy}>${label}</button>
      </div>
    </form>`;
  }

  #keep(id: string, text: string | undefined): void {
    this.#texts.keep({ ...this.#texts.value, [id]: text });
    if (text === undefined) this.#bases.keep({ ...this.#bases.value, [id]: undefined });
  }

  async #edit({ id, text }: Note): Promise<void> {
    this.#keep(id, text);
    this.#bases.keep({ ...this.#bases.value, [id]: text });
    this.#saving.problem = undefined;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(`[id="${id}"] textarea`)?.focus();
  }

  #submit(event: Event, id: string, note?: Note): void {
    event.preventDefault();
    const body = { text: this.#texts.value?.[id] ?? '' };
    this.#submitted = id;
    const { api } = this.session;
    this.#saving.run(async () => {
      // The note's text is on screen, either as the edit's start or as the conflict.
      const saved = note ? editNote(api, id, { ...body, base_text: note.text }) : addNote(api, body);
      await saved.finally(() => this.#notes.load());
      this.#keep(id, undefined);
    });
  }

  async #delete({ id, text }: Note): Promise<void> {
    if (!(await confirm(this, { heading: t('notes.confirm'), text, action: t('notes.delete') }))) return;
    this.#submitted = NEW;
    this.#saving.queue(() => deleteNote(this.session.api, id).then(() => this.#notes.load()));
  }

  static override styles = [
    base,
    pageStyles,
    exactTextStyles,
    css`
      form { display: grid; gap: 8px; }
      textarea { resize: vertical; }
      .note { gap: 0; }
      .note p, .theirs { white-space: pre-wrap; }
      .icon-button { color: var(--cb-muted); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-notes': NotesScreen;
  }
}
