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
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

const NEW = 'new';

/** What Codex remembers about the home. */
@customElement('cb-notes')
class NotesScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  /** The text of each note that is being edited, by its id. */
  readonly #texts = new Unsaved<Record<string, string | undefined>>(this, 'browser', () => 'notes');
  /** The note beside which a failure shows. */
  #submitted = NEW;
  readonly #notes = fetched(this, () => this.session.api.items<Note>('notes'), 'notes.changed');
  readonly #saving = new Action(this);

  override render() {
    return html`<div class="page"><section class="card">
      <p class="muted">${t('notes.help')}</p>
      ${this.#form()}
      ${whenLoaded(
        this.#notes,
        (all) => html`<ul class="rows">
          ${
            all.length
              ? repeat(
                  all,
                  ({ id }) => id,
                  (note) => this.#row(note),
                )
              : html`<li class="muted">${t('notes.empty')}</li>`
          }
        </ul>`,
      )}
    </section></div>`;
  }

  #row(note: Note) {
    if (this.#texts.value?.[note.id] !== undefined) return html`<li id=${note.id}>${this.#form(note)}</li>`;
    return html`<li class="row note">
      <div class="grow"><p dir="auto">${revealed(note.text)}</p><small>${t(`notes.by_${note.author}`)} · ${formatDateTime(note.updated_at, this.session.hass())}</small></div>
      ${iconButton(mdiPencilOutline, t('notes.edit'), () => this.#edit(note))}
      ${iconButton(mdiDeleteOutline, t('notes.delete'), () => this.#delete(note))}
    </li>`;
  }

  #form(note?: Note) {
    const id = note?.id ?? NEW;
    return html`<form @submit=${(event: Event) => this.#submit(event, note)}>
      <textarea class="field" rows="2" required aria-label=${t(note ? 'notes.text' : 'notes.new')}
        placeholder=${t('notes.example')} .value=${live(this.#texts.value?.[id] ?? '')} @input=${typed((text) => this.#keep(id, text))}></textarea>
      ${id === this.#submitted ? problemCallout(this.#saving.problem) : nothing}
      <div class="actions">
        ${note && html`<button type="button" class="button" @click=${() => this.#keep(id, undefined)}>${t('common.cancel')}</button>`}
        <button class="button primary" ?disabled=${this.#saving.busy}>${t(note ? 'notes.save' : 'notes.add')}</button>
      </div>
    </form>`;
  }

  #keep(id: string, text: string | undefined): void {
    this.#texts.keep({ ...this.#texts.value, [id]: text });
  }

  async #edit({ id, text }: Note): Promise<void> {
    this.#keep(id, text);
    this.#saving.problem = undefined;
    await this.updateComplete;
    this.renderRoot.querySelector<HTMLElement>(`[id="${id}"] textarea`)?.focus();
  }

  #submit(event: Event, note?: Note): void {
    event.preventDefault();
    const id = note?.id ?? NEW;
    const body = { text: this.#texts.value?.[id] };
    this.#submitted = id;
    const { api } = this.session;
    this.#saving.run(async () => {
      await (note ? api.send('PATCH', `notes/${note.id}`, body) : api.send('POST', 'notes', body));
      await this.#notes.load();
      this.#keep(id, undefined);
    });
  }

  async #delete({ id, text }: Note): Promise<void> {
    if (!(await confirm(this, { heading: t('notes.confirm'), text, action: t('notes.delete') }))) return;
    this.#submitted = NEW;
    this.#saving.queue(() => this.session.api.send('DELETE', `notes/${id}`).then(() => this.#notes.load()));
  }

  static override styles = [
    base,
    pageStyles,
    exactTextStyles,
    css`
      form { display: grid; gap: 8px; }
      textarea { resize: vertical; }
      .note { gap: 0; }
      .note p { white-space: pre-wrap; }
      .icon-button { color: var(--cb-muted); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-notes': NotesScreen;
  }
}
